// Runs a command, and shows what comes of it.

import { button, element, fill, panel } from "../../src/report/page/elements.js";
import { Report, legend } from "../../src/report/page/report.js";
import { valuesOf, withValues } from "./command.js";
import { ruleAddress } from "./content.js";
import { PAGE, Runner } from "./runner.js";
import { terminal } from "./terminal.js";

/** @import { Page } from "../../src/report/page/data.js" */
/** @import { Answer } from "./runner.js" */

/** How often the text of a command that is still running is drawn. */
const REDRAW = 300;

const runner = new Runner();

/**
 * With `--html`, where the command takes it.
 * @param {string[]} words
 * @param {Record<string, string>} files
 */
function withPage(words, files) {
  const [command, ...rest] = words;
  const takesPage = ["outcomes", "explain", "compare"].includes(command) && rest.some((word) => word in files);
  const wantsOther = ["--allows", "--html", "--format"].some((option) => valuesOf(words, option).length > 0);
  return takesPage && !wantsOther ? [command, "--html", PAGE, ...rest] : words;
}

/**
 * @param {string} html
 * @returns {Page}
 */
function dataOf(html) {
  // The data has no `<` in it.
  return JSON.parse(html.match(/<script type="application\/json" id="data">([^<]*)/)?.[1] ?? "");
}

export class Results {
  /** @type {Report | null} */
  report = null;
  /** Counts the commands, so that one which was overtaken shows nothing. */
  turn = 0;

  /**
   * @param {(steps: number[][]) => void} moved
   * @param {() => void} again
   */
  constructor(moved, again) {
    this.moved = moved;
    this.status = element("span", "");
    this.status.role = "status";
    this.stopButton = button("action stop", () => runner.stop(), "Stop");
    this.body = element("div", "body");
    const bar = element("div", "status", this.status, this.stopButton, button("action again", again, "Run again"));
    this.root = element("div", "results", bar, this.body);
  }

  /**
   * @param {"running" | "done" | "stopped"} state
   * @param {string} text
   */
  announce(state, text) {
    this.root.dataset.state = state;
    fill(this.status, text);
  }

  /** What is on show no longer belongs to the text. */
  expire() {
    this.turn += 1;
    runner.stop();
    this.report = null;
    this.body.inert = true;
    this.announce("running", "Running…");
  }

  /**
   * @param {string[]} words
   * @param {Record<string, string>} files
   * @param {string[]} profiles
   * @param {number[][]} steps
   */
  async run(words, files, profiles, steps) {
    this.expire();
    const { turn } = this;
    // `compare` does this by itself.
    const isSpread = words[0] !== "compare" && valuesOf(words, "--semantics").includes("all");
    const cards = [];
    for (const profile of isSpread ? profiles : [null]) {
      const own = profile === null ? withPage(words, files) : withValues(words, "--semantics", [profile]);
      const answer = await this.watch(own, files);
      if (turn !== this.turn) return;
      if (profile === null) this.show(answer, steps);
      else cards.push(panel(profile, terminal(answer.text)));
      if (isSpread) this.replace(element("div", "profiles", ...cards));
      if (answer.status === null) return this.announce("stopped", "Stopped before its end");
      if (!isSpread) return this.announce("done", `Exit status ${answer.status}`);
    }
    this.announce("done", "Under each profile");
  }

  /**
   * @param {string[]} words
   * @param {Record<string, string>} files
   */
  async watch(words, files) {
    const { turn } = this;
    let [text, drawn] = ["", ""];
    const redraw = () => {
      if (turn === this.turn && text !== drawn) this.replace(element("div", "panel", terminal((drawn = text))));
    };
    const timer = setInterval(redraw, REDRAW);
    const answer = await runner.run({ words, files }, (sofar) => (text = sofar.text));
    clearInterval(timer);
    return answer;
  }

  /** @param {...(HTMLElement | false)} children */
  replace(...children) {
    fill(this.body, ...children);
    this.body.inert = false;
  }

  /**
   * @param {Answer} answer
   * @param {number[][]} steps
   */
  show({ text, hasNotes, page, status }, steps) {
    if (page === "" || status === null) return this.replace(text !== "" && element("div", "panel", terminal(text)));
    const moved = () => this.report && this.moved(this.report.positions);
    const report = new Report(dataOf(page), { address: ruleAddress, moved });
    const canStep = report.players.length > 0;
    const printed = element("details", "panel", element("summary", "", "In the terminal"), terminal(text));
    printed.open = hasNotes || !canStep;
    this.replace(report.root, canStep && legend(), printed);
    report.start(steps);
    this.report = report;
  }
}
