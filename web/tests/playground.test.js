// The built site in Chromium and in Firefox. `SITE` is its folder, and `MAYHAP` is the command to hold it against.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { gzipSync } from "node:zlib";

import { linkTo } from "../src/link.js";
import { launch, serve, setting } from "../tools/browser.js";
import { readCourse } from "../tools/lessons.js";
import { Visitor } from "./visitor.js";

/** @import { Browser } from "puppeteer-core" */
/** @import { Request } from "../src/machine.js" */

const SITE = setting("SITE");
const MAYHAP = resolve(setting("MAYHAP"));
const OUTCOMES = ".outcomes .row";

/**
 * @param {string} text
 * @param {string} line The command, in which the text is `f.ll`.
 */
function link(text, line) {
  return linkTo("", { files: [{ name: "f.ll", text }], words: line.split(" "), steps: [], prediction: null });
}

/** @param {Request} request */
function inTerminal({ words, files }) {
  const cwd = mkdtempSync(join(tmpdir(), "mayhap-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const { stdout, stderr, status } = spawnSync(MAYHAP, words ?? [], { cwd, encoding: "utf8" });
  rmSync(cwd, { recursive: true });
  return { text: stripVTControlCharacters(stdout + stderr), status };
}

/**
 * Runs in the page, with the site's own worker.
 * @param {Request[]} requests
 */
async function inBrowser(requests) {
  const module = await WebAssembly.compileStreaming(fetch("mayhap.wasm"));
  const worker = new Worker("worker.js");
  /** @type {{ text: string, status: number | null }[]} */
  const answers = [];
  for (const request of requests) {
    let text = "";
    worker.postMessage({ module, request });
    const status = await new Promise((done) => {
      worker.onmessage = ({ data }) => ("status" in data ? done(data.status) : (text += data.text));
    });
    answers.push({ text, status });
  }
  return answers;
}

/**
 * So that a busy machine gives the same answer.
 * @param {Request} request
 * @returns {Request}
 */
function unhurried({ words, files }) {
  const [command, ...rest] = words ?? [];
  const isTimed = command !== "verify" && !rest.includes("--timeout");
  return { words: [command, ...(isTimed ? ["--timeout", "60"] : []), ...rest], files };
}

/** @param {string} report Of `compare`. */
function verdicts(report) {
  return report.split("\n").filter((line) => line.startsWith("@"));
}

test("the site is under 4 MB compressed", () => {
  const sizes = readdirSync(SITE).map((file) => gzipSync(readFileSync(join(SITE, file))).length);
  const total = sizes.reduce((sum, size) => sum + size);
  assert.ok(total < 4_000_000, `it has ${total} bytes`);
});

for (const name of (process.env.BROWSERS ?? "chromium firefox").split(" ")) {
  describe(name, () => {
    /** @type {Browser} */
    let browser;
    /** @type {Awaited<ReturnType<typeof serve>>} */
    let server;
    before(async () => {
      server = await serve(SITE);
      browser = await launch(name);
    });
    after(async () => {
      await browser?.close();
      await server?.close();
    });

    /**
     * @param {string} title
     * @param {string} start
     * @param {(visitor: Visitor) => Promise<void>} visit
     */
    function scenario(title, start, visit) {
      test(title, async () => {
        const visitor = await Visitor.open(browser, server.address, start);
        try {
          await visit(visitor);
          await visitor.page.setViewport({ width: 360, height: 700 });
          const isTooWide = await visitor.page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
          assert.deepEqual({ complaints: visitor.complaints, isTooWide }, { complaints: [], isTooWide: false });
        } finally {
          await visitor.page.close();
        }
      });
    }

    scenario("a lesson asks first, and its outcomes follow an edit", "#/course/01-undef", async (visitor) => {
      assert.deepEqual(await visitor.texts(".results, .command"), []);
      await visitor.page.type(".prediction input", "the first");
      await visitor.click(".prediction button", "Show the answer");
      assert.deepEqual(await visitor.answer(OUTCOMES), ["return any i8 (undef)"]);
      await visitor.click(".command", "times_zero");
      assert.deepEqual(await visitor.answer(OUTCOMES), ["return i8 0"]);
      await visitor.retype("mul i8 undef, 0", "0", "-128");
      const edited = await visitor.answer(OUTCOMES);
      assert.match(edited.join(), /^return i8 .*-128.* \(undef\)$/);

      await visitor.reload();
      assert.deepEqual(await visitor.answer(OUTCOMES), edited);
      assert.deepEqual(await visitor.texts(".guess"), ["You said: the first"]);
    });

    const doubling = (/** @type {string} */ target) =>
      `define i32 @src(i32 %x) {\n %r = mul i32 %x, 2\n ret i32 %r\n}\n` +
      `define i32 @tgt(i32 %x) {\n %r = ${target}\n ret i32 %r\n}\n`;

    scenario("a pair is refuted, and then proved", link(doubling("shl i32 %x, 2"), "compare f.ll"), async (visitor) => {
      assert.deepEqual(await visitor.answer(".verdict"), ["counterexample"]);
      assert.deepEqual(await visitor.texts(".outcomes .flag"), ["not allowed"]);
      await visitor.retype("shl", "2", "1");
      assert.deepEqual(await visitor.answer(".verdict"), ["refines"]);
    });

    // Too many inputs to try, and no rewrite makes the two alike.
    const majority =
      "define i64 @src(i64 noundef %a, i64 noundef %b) {\n %r = add i64 %a, %b\n ret i64 %r\n}\n" +
      "define i64 @tgt(i64 noundef %a, i64 noundef %b) {\n %and = and i64 %a, %b\n %or = or i64 %a, %b\n" +
      " %r = add i64 %and, %or\n ret i64 %r\n}\n";

    scenario("the SAT solver proves", link(majority, "compare f.ll --timeout 100"), async (visitor) => {
      assert.deepEqual(await visitor.answer(".verdict"), ["refines"]);
    });

    const overflow = "define i8 @f(i8 %x) {\n %r = add nsw i8 %x, 1\n ret i8 %r\n}\n";

    scenario("arguments, semantics and two panes", link(overflow, "outcomes f.ll --arg 12"), async (visitor) => {
      assert.deepEqual(await visitor.answer(OUTCOMES), ["return i8 13"]);
      await visitor.page.focus('[data-key="i8 %x"]');
      await visitor.page.keyboard.press("End");
      await visitor.page.keyboard.type("7");
      assert.deepEqual(await visitor.answer(OUTCOMES), ["return i8 poison"]);
      await visitor.choose("Semantics", "all");
      const [usual, without] = await visitor.answer(".profiles .panel");
      assert.match(usual, /^llvm.*return i8 poison/s);
      assert.match(without, /^no-poison.*return any i8 \(undef\)/s);

      await visitor.choose("Semantics", "llvm");
      await visitor.click(".tab", "compare");
      assert.deepEqual(await visitor.answer(".verdict"), ["refines"]);
      await visitor.retype("add nsw", "1", "3", 2);
      assert.deepEqual(await visitor.answer(".verdict"), ["counterexample"]);
    });

    scenario("an error is marked at its place", link(`; 𝄞é\n${overflow}`, "outcomes f.ll --arg 1"), async (visitor) => {
      await visitor.answer(OUTCOMES);
      await visitor.retype("ret i8", "%r", "wrong");
      assert.match((await visitor.answer(".results .terminal"))[0], /f\.ll:4:9/);
      assert.equal((await visitor.texts(".cm-lintRange-error")).join(""), "wrong");
    });

    const endless =
      "define i64 @main() {\nentry:\n br label %loop\nloop:\n %i = phi i64 [ 0, %entry ], [ %next, %loop ]\n" +
      " %next = add i64 %i, 1\n %done = icmp eq i64 %next, 0\n br i1 %done, label %exit, label %loop\n" +
      "exit:\n ret i64 7\n}\n";
    const announced = `@s = constant [6 x i8] c"began\\00"\ndeclare i32 @puts(ptr)\n${endless}`.replace(
      " br label",
      " call i32 @puts(ptr @s)\n br label",
    );

    scenario("an endless loop can be stopped", link(announced, "run f.ll"), async (visitor) => {
      await visitor.page.waitForSelector(".results[data-state=running] .terminal");
      await visitor.click(".stop", "Stop");
      assert.deepEqual(await visitor.answer("[role=status], .results .terminal"), ["Stopped before its end", "began\n"]);
      await visitor.retype("icmp eq", "0", "9");
      assert.deepEqual(await visitor.answer(".results [role=status]"), ["Exit status 7"]);
    });

    scenario("a link opens at the same step", "", async (visitor) => {
      await visitor.answer(OUTCOMES);
      await visitor.retype("and i8", "3", "7");
      await visitor.answer(OUTCOMES);
      await visitor.click(OUTCOMES, "ub:");
      await visitor.page.keyboard.press("ArrowLeft");
      const shown = ".position, .effect, .outcome, .cm-content";
      const expected = await visitor.texts(shown);
      await visitor.click(".pane .action", "Copy link");
      const other = await Visitor.open(browser, server.address, await visitor.page.evaluate(() => location.hash));
      assert.deepEqual(await other.answer(shown), expected);
      assert.ok(expected.includes("step 8 of 9"), expected.join());
      await other.page.close();
      await visitor.page.bringToFront();
    });

    const markup = readFileSync(new URL("../../tests/page/markup.ll", import.meta.url), "utf8");
    const name = "<img src=x>.ll";
    const hostile = { files: [{ name, text: markup }], words: ["explain", name], steps: [[99, 99]], prediction: "<u>" };

    scenario("what comes from a link stays text", linkTo("course/01-undef", hostile), async (visitor) => {
      assert.deepEqual(await visitor.answer(".output"), ["</script><i>slanted</i>\n"]);
      assert.deepEqual(await visitor.texts(".guess, .pane header code"), [name, "You said: <u>"]);
      assert.deepEqual(await visitor.texts("main :is(img:not(.cm-widgetBuffer), u, s, i, em, script)"), []);
    });

    scenario("a link that was cut off says so", link(overflow, "outcomes f.ll").slice(0, -20), async (visitor) => {
      assert.match((await visitor.texts("h2"))[0], /damaged/);
    });

    scenario("an example of a rule runs, and its UB leads back", "#/semantics/integers", async (visitor) => {
      await visitor.click(".transcript:has(a[href$=poison-divisor]) .run", "Run");
      assert.deepEqual(await visitor.answer(OUTCOMES), ["ub: poison-divisor"]);
      await visitor.click(OUTCOMES, "ub:");
      await visitor.click(".statement a", "poison-divisor");
      const heading = await visitor.page.waitForSelector("#entry-poison-divisor");
      assert.ok(await heading?.isIntersectingViewport());
    });

    scenario("the answers are those of the terminal", "#/course", async (visitor) => {
      const course = readCourse().flatMap(({ lessons }) => lessons).flatMap(({ name, code, parts }) =>
        parts.flatMap((part) => ("words" in part ? [{ words: part.words, files: { [`${name}.ll`]: code } }] : [])),
      );
      assert.ok(course.length > 60);
      /** @type {(depth: number) => Request} */
      const deep = (depth) => {
        const value = `${"xor (i64 1, i64 ".repeat(depth)}ptrtoint (ptr null to i64)${")".repeat(depth)}`;
        const type = `${"[1 x ".repeat(depth)}i8${"]".repeat(depth)}`;
        const text = `@g = global ${type} zeroinitializer\ndefine i64 @f() {\n load ${type}, ptr @g\n ret i64 ${value}\n}`;
        return { words: ["outcomes", "deep.ll"], files: { "deep.ll": text } };
      };
      const requests = [...course, deep(250), deep(100_000)].map(unhurried);
      const answers = await visitor.page.evaluate(inBrowser, requests);
      for (const [index, request] of requests.entries()) {
        const [line, expected] = [request.words?.join(" "), inTerminal(request)];
        const answer = { ...answers[index], text: stripVTControlCharacters(answers[index].text) };
        if (answer.text === expected.text || request.words?.[0] !== "compare") {
          assert.deepEqual({ line, ...answer }, { line, ...expected });
        } else {
          // Another SAT solver, or another speed, can come upon another counterexample first.
          console.log(`only the verdicts are the same: ${line}`);
          assert.deepEqual([line, verdicts(answer.text), answer.status], [line, verdicts(expected.text), expected.status]);
        }
      }
    });
  });
}
