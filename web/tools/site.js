// Writes all of the site but `mayhap.wasm` into the folder that it is given.

import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { readChapters } from "./chapters.js";
import { readCourse } from "./lessons.js";
import { licences } from "./licences.js";

/**
 * @typedef {object} Content
 * @property {ReturnType<typeof readCourse>} course
 * @property {Record<string, string>} rules The address of each.
 * @property {import("../src/link.js").Work} sample What the playground opens with.
 */

const MARK = '<meta name="generator" content="mayhap playground">';

/** @param {string} path From `web/`. */
function source(path) {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** @param {string} folder */
function isOurs(folder) {
  const index = join(folder, "index.html");
  return readdirSync(folder).length === 0 || (existsSync(index) && readFileSync(index, "utf8").includes(MARK));
}

function page() {
  const { rules, templates } = readChapters();
  const text = readFileSync(source("../examples/page.ll"), "utf8").replace(/^;.*\n/, "");
  const words = ["outcomes", "input.ll", "--arg", "126"];
  /** @type {Content} */
  const content = {
    course: readCourse(),
    rules,
    sample: { files: [{ name: "input.ll", text }], words, steps: [], prediction: null },
  };
  const data = JSON.stringify(content).replaceAll("<", "\\u003c");
  const filling = `<script type="application/json" id="content">${data}</script>\n${templates}`;
  return readFileSync(source("src/index.html"), "utf8").replace("<!-- content -->", () => filling);
}

const [folder] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
if (!isOurs(folder)) {
  console.error(`error: ${folder} holds something other than the playground; give a new or empty folder`);
  process.exit(2);
}
writeFileSync(join(folder, "index.html"), page());
const { metafile } = await build({
  entryPoints: ["src/main.js", "src/worker.js", "src/style.css"].map(source),
  outdir: folder,
  bundle: true,
  minify: true,
  metafile: true,
  logLevel: "warning",
});
writeFileSync(join(folder, "licences.txt"), licences(source(""), Object.keys(metafile.inputs)));
