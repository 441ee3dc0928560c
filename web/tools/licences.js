// The licences of all that the site is made of, which ask to be passed on with it.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * The folders of the crates in the WebAssembly module.
 * @param {string} web The path of `web/`.
 */
function crates(web) {
  const cargo = (/** @type {string[]} */ ...words) =>
    execFileSync("cargo", [...words, "--locked"], { cwd: web, encoding: "utf8", maxBuffer: 1 << 26 });
  const target = "wasm32-unknown-unknown";
  const tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none");
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {{ packages: { name: string, version: string, source: string | null, manifest_path: string }[] }} */
  const { packages } = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", target));
  const others = packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
  return others.map((crate) => dirname(crate.manifest_path));
}

/**
 * Each text once, under the names of the packages that have it.
 * @param {string} web The path of `web/`.
 * @param {string[]} inputs The files in the bundle, from `web/`.
 */
export function licences(web, inputs) {
  const modules = new Set(inputs.flatMap((input) => input.match(/node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const packages = [
    ["mayhap", join(web, "..")],
    ...[...modules].map((folder) => [folder.replace("node_modules/", ""), join(web, folder)]),
    ...crates(web).map((folder) => [basename(folder), folder]),
  ];
  /** @type {Map<string, string[]>} */
  const holders = new Map();
  for (const [name, folder] of packages) {
    for (const file of readdirSync(folder).filter((file) => /^(licen[cs]e|copying)/i.test(file))) {
      const text = readFileSync(join(folder, file), "utf8");
      holders.set(text, [...(holders.get(text) ?? []), name]);
    }
  }
  return [...holders].map(([text, names]) => `== ${names.join(", ")}\n\n${text}`).join("\n\n");
}
