// One side, and its place in one execution.

import { Choices } from "./choices.js";
import { button, code, element, fill, keepingFocus, keyed, panel, prose, result } from "./elements.js";
import { Listing } from "./listing.js";
import { objectList, registerList, stateAfter } from "./state.js";
import { threadColumns } from "./threads.js";

/** @import { Path, Side, Standing, Step, Walk } from "./data.js" */

/**
 * What a player needs of the report that it is in.
 * @typedef {object} Host
 * @property {(kind: string, rule: string) => HTMLElement} statement
 * @property {(player: Player) => void} activate
 * @property {() => void} moved
 */

/** @param {Standing} standing */
function flag(standing) {
  return element("span", `flag ${standing}`, standing.replaceAll("-", " "));
}

export class Player {
  /**
   * @param {Side} side
   * @param {Host} host
   */
  constructor(side, host) {
    this.side = side;
    this.host = host;
    this.walk = 0;
    this.cursor = 0;
    this.canStep = side.walks.some((walk) => walk.steps.length > 0);
    this.listing = new Listing(side, (line) => this.visit(line));
    this.choices = new Choices(side.walks, (walk, step) => this.go(walk, step));
    this.slider = element("input", "");
    this.slider.type = "range";
    this.slider.ariaLabel = "Step";
    this.slider.addEventListener("input", () => this.show(this.walk, this.slider.valueAsNumber));
    this.position = element("span", "position");
    this.now = element("div", "now");
    this.now.ariaLive = "polite";
    this.state = element("div", "column");
    this.threads = element("div", "");
    /** @type {Map<HTMLElement, number>} The row of each outcome, with its walk. */
    this.rows = new Map();

    const title = element(
      "header",
      "",
      side.role && element("b", "", side.role),
      element("code", "", side.file),
      element("span", "keys steered", element("kbd", "", "←"), element("kbd", "", "→"), " move this side"),
    );
    const program = element("section", "panel program", title, this.canStep && this.controls(), this.listing.root);
    const facts = [
      side.heading !== "" && this.outcomes(),
      side.clues.length > 0 && this.clues(),
      side.walks.length > 1 && panel("Choices", this.choices.root),
      ...side.notices.map((notice) => element("p", "notice", notice)),
      this.state,
    ];
    const columns = [element("div", "column", program, this.canStep && this.now, this.threads), element("div", "column", ...facts)];
    this.root = element("div", "side", element("div", "columns", ...columns));
    if (!this.canStep) return;
    this.root.tabIndex = -1;
    for (const event of ["pointerdown", "focusin"]) this.root.addEventListener(event, () => host.activate(this));
  }

  get steps() {
    return this.side.walks[this.walk]?.steps ?? [];
  }

  controls() {
    /**
     * @param {string} sign
     * @param {string} name
     * @param {string} key
     */
    const control = (sign, name, key) => {
      const made = button("control", () => this.press(key), sign);
      made.title = made.ariaLabel = name;
      return made;
    };
    return element(
      "div",
      "controls",
      control("⇤", "First step", "Home"),
      control("←", "Step back", "ArrowLeft"),
      control("→", "Step forward", "ArrowRight"),
      control("⇥", "Last step", "End"),
      this.slider,
      this.position,
    );
  }

  outcomes() {
    const rows = this.side.rows.map(({ text, walk, standing }) => {
      const content = [result(text), standing && flag(standing)];
      const classes = standing === "not-allowed" || standing === "not-all-allowed" ? "row offending" : "row";
      if (walk === null) return element("div", classes, ...content);
      const row = button(classes, () => this.go(walk, Infinity), ...content);
      this.rows.set(row, walk);
      return row;
    });
    const heading = element("h3", "", this.side.heading);
    return element("section", "panel answer", heading, element("div", "outcomes", ...rows));
  }

  /** They are steps of the first walk. */
  clues() {
    const rows = this.side.clues.map(({ line, step, instruction, note, operands }) => {
      const details = [note, ...operands.map(([name, value]) => `${name} = ${value}`)];
      const label = [element("span", "quiet", `line ${line}`), code(instruction)];
      const lines = details.map((text) => element("span", "detail", ...prose(text)));
      const isShown = this.side.walks[0]?.steps.some(({ number }) => number === step);
      const content = [...label, ...lines];
      return isShown ? button("row", () => this.go(0, step), ...content) : element("div", "row", ...content);
    });
    return panel("Where it begins", element("div", "clues", ...rows));
  }

  /**
   * @param {Path} path
   * @param {Step} current
   */
  trail({ state, origin, stops }, current) {
    const links = stops.flatMap(({ step, skipped, line, instruction }) => {
      const label = [element("span", "quiet", `line ${line}`), code(instruction)];
      const link = button("row", () => this.go(this.walk, step), ...label);
      link.ariaCurrent = String(step === current.number);
      const gap = skipped > 0 && element("p", "notice", `${skipped} steps of the path are left out here.`);
      return [gap, keyed(`stop ${step}`, link)];
    });
    const heading = element("h3", "", `The path of the ${state}, ${origin}`);
    return element("div", `path ${state}`, heading, element("div", "stops", ...links));
  }

  /**
   * Goes to the next step at a line.
   * @param {number} line
   */
  visit(line) {
    const found = [...this.steps.keys()].filter((index) => this.steps[index].line === line);
    if (found.length > 0) this.show(this.walk, found.find((index) => index > this.cursor) ?? found[0]);
  }

  /**
   * @param {number} walk
   * @param {number} number That of a step. If it is not on show, the next that is will do.
   */
  go(walk, number) {
    const index = this.side.walks[walk].steps.findIndex((step) => step.number >= number);
    this.show(walk, index < 0 ? Infinity : index);
  }

  /**
   * @param {string} key
   * @returns {boolean} Whether it means something.
   */
  press(key) {
    const { walk, cursor } = this;
    const count = this.side.walks.length;
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = {
      ArrowLeft: [walk, cursor - 1],
      ArrowRight: [walk, cursor + 1],
      Home: [walk, 0],
      End: [walk, Infinity],
      "[": [(walk + count - 1) % count, cursor],
      "]": [(walk + 1) % count, cursor],
    };
    const move = moves[key];
    if (move) this.show(...move);
    return move !== undefined;
  }

  /**
   * @param {number} index That of a walk.
   * @param {number} cursor
   */
  show(index, cursor) {
    this.walk = index;
    this.cursor = Math.max(0, Math.min(cursor, this.steps.length - 1));
    const [walk, step] = [this.side.walks[index], this.steps[this.cursor]];
    if (!step) return;
    this.slider.max = String(walk.steps.length - 1);
    this.slider.valueAsNumber = this.cursor;
    fill(this.position, `step ${step.number} of ${walk.steps.at(-1)?.number}`);
    for (const [row, own] of this.rows) row.ariaCurrent = String(own === index);
    keepingFocus(this.root, () => {
      this.choices.show(index);
      this.describe(walk, step);
      this.showThreads(walk);
    });
    this.showState(walk, step);
    this.host.moved();
  }

  /**
   * @param {Walk} walk
   * @param {Step} step
   */
  describe(walk, step) {
    const { statement } = this.host;
    const isLast = step === walk.steps.at(-1);
    const isOnPath = walk.path?.stops.some((stop) => stop.step === step.number);
    const effect = step.effect !== "" && element("span", "leaf", result(step.effect));
    const ending = element("span", "", "This execution ends in ", element("span", "outcome", result(walk.outcome)));
    const scrolled = this.now.querySelector(".stops")?.scrollTop ?? 0;
    fill(
      this.now,
      step.skipped > 0 && element("p", "notice", `${step.skipped} steps are left out here, with some of their registers.`),
      element("div", "effect", code(step.instruction), effect),
      step.source && element("p", "cause", `It ${step.source.text}.`),
      step.cause && element("p", "cause", "It is poison because ", ...prose(step.cause.text), "."),
      step.cause && statement("Poison", step.cause.rule),
      step.choice && this.choices.options(step, "now"),
      ...(step.choice?.kinds ?? []).map((kind) => statement("Choice", kind)),
      isLast && walk.rule !== null && statement("UB", walk.rule),
      isOnPath && walk.path && this.trail(walk.path, step),
      element(
        "footer",
        "",
        ending,
        walk.is_allowed !== null && flag(walk.is_allowed ? "allowed" : "not-allowed"),
        this.side.role === null && element("code", "quiet", `--replay ${walk.witness}`),
      ),
    );
    this.now.querySelector(".stops")?.scrollTo(0, scrolled);
  }

  /** @param {Walk} walk */
  showThreads(walk) {
    const columns = threadColumns(walk.steps, this.cursor, (cursor) => this.show(this.walk, cursor));
    fill(this.threads, columns && panel("Threads", columns));
    this.threads.hidden = !columns;
    const current = /** @type {HTMLElement | null} */ (this.threads.querySelector('[aria-current="true"]'));
    if (columns && current) columns.scrollTop = current.offsetTop - columns.clientHeight / 2;
  }

  /**
   * @param {Walk} walk
   * @param {Step} step
   */
  showState(walk, step) {
    const { stack, objects, output } = stateAfter(walk.steps, this.cursor);
    const registers = [...(stack.at(-1)?.registers.values() ?? [])];
    const calls = stack.slice(-3).map(({ name }) => name);
    this.listing.mark(walk, step, registers);
    fill(
      this.state,
      registers.length > 0 && panel(`Registers of ${calls.join(" › ")}`, registerList(registers, step)),
      objects.length > 0 && panel("Memory", objectList(objects, step)),
      output !== "" && panel("Output", element("pre", "output", output)),
    );
    for (const list of this.state.querySelectorAll(".entries")) {
      const changed = /** @type {HTMLElement | null} */ (list.querySelector(".written") ?? list.querySelector(".changed"));
      list.scrollTop = changed ? changed.offsetTop - list.clientHeight / 2 : list.scrollHeight;
    }
  }
}
