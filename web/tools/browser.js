// Serves a site on this machine and opens it in an installed browser, for the tests and the benchmark.

import { execFileSync } from "node:child_process";

import { context } from "esbuild";
import puppeteer from "puppeteer-core";

/** @param {string} name That of an environment variable. */
export function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; see docs/playground.md`);
  return value;
}

/** @param {string} folder */
export async function serve(folder) {
  const server = await context({ logLevel: "error" });
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0 });
  return { address: `http://127.0.0.1:${port}/`, close: () => server.dispose() };
}

/** @param {string[]} names */
function onPath(...names) {
  const script = 'for name; do command -v "$name" && exit; done; echo "not on the PATH: $*" >&2; exit 1';
  return execFileSync("sh", ["-c", script, "sh", ...names], { encoding: "utf8" }).trim();
}

/** Generous, as the machine may be busy. */
export const PATIENCE = 120_000;

/** @param {string} name `chromium` or `firefox`. */
export function launch(name) {
  const timeouts = { timeout: PATIENCE, protocolTimeout: 3 * PATIENCE };
  if (name === "firefox") {
    return puppeteer.launch({ browser: "firefox", executablePath: onPath("firefox-esr", "firefox"), ...timeouts });
  }
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...sandbox];
  return puppeteer.launch({ executablePath: onPath("chromium"), args, ...timeouts });
}
