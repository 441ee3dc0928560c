// Prints the size of the site in `SITE`, and how long the first lesson takes to answer in a browser that has never seen it.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { launch, serve, setting } from "./browser.js";

const ROUNDS = 5;

/** Runs in the page. It asks for the answer as soon as it can, and gives the milliseconds since the navigation began. */
function timeToAnswer() {
  return new Promise((done) => {
    const look = () => {
      /** @type {HTMLElement | null} */ (document.querySelector(".prediction button"))?.click();
      if (document.querySelector(".outcomes .row")) done(performance.now());
      else setTimeout(look, 5);
    };
    look();
  });
}

const site = setting("SITE");
const files = readdirSync(site).map((file) => readFileSync(join(site, file)));
const megabytes = (/** @type {Buffer[]} */ all) => (all.reduce((sum, { length }) => sum + length, 0) / 1e6).toFixed(2);
console.log(`${megabytes(files)} MB, and ${megabytes(files.map((file) => gzipSync(file)))} MB with gzip`);

const server = await serve(site);
for (const name of ["chromium", "firefox"]) {
  const browser = await launch(name);
  /** @type {number[]} */
  const times = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const context = await browser.createBrowserContext();
    const page = await context.newPage();
    await page.goto(`${server.address}#/course/01-undef`, { waitUntil: "domcontentloaded" });
    times.push(Math.round(await page.evaluate(timeToAnswer)));
    await context.close();
  }
  console.log(`${await browser.version()}: ${times.sort((a, b) => a - b).join(", ")} ms`);
  await browser.close();
}
await server.close();
