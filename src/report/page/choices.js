// The ways in which the executions of one side differ.

import { button, code, element, fill, keyed, result } from "./elements.js";

/** @import { Choice, Step, Walk } from "./data.js" */
/** @typedef {{ step: Step, choice: Choice, key: string }} Turn */

/** A tree with more levels is drawn as a list. */
const DEEPEST_TREE = 4;

/**
 * @param {Walk} walk
 * @returns {Turn[]}
 */
function turns(walk) {
  return walk.steps.flatMap((step) =>
    step.choice ? [{ step, choice: step.choice, key: `${step.number} ${step.choice.taken}` }] : [],
  );
}

/** @param {Turn} turn */
function place({ step, choice }) {
  return `line ${step.line}, ${choice.kinds.join(", ")}`;
}

export class Choices {
  /**
   * @param {Walk[]} walks
   * @param {(walk: number, step: number) => void} go
   */
  constructor(walks, go) {
    this.walks = walks;
    this.go = go;
    this.routes = walks.map(turns);
    this.current = -1;
    this.root = element("div", "choices");
    const forks = [...walks.keys()].map((walk) => this.forks(walk).map((level) => this.routes[walk][level].step.line));
    // A choice in a loop would draw a staircase.
    this.isTree = forks.every((lines) => lines.length <= DEEPEST_TREE && new Set(lines).size === lines.length);
  }

  /**
   * Sorts walks that agree on their first `level` choices by the next one.
   * @param {number[]} walks
   * @param {number} level
   */
  split(walks, level) {
    /** @type {Map<string | number, number[]>} */
    const ways = new Map();
    for (const walk of walks) {
      const key = this.routes[walk][level]?.key ?? walk;
      ways.set(key, [...(ways.get(key) ?? []), walk]);
    }
    const label = (/** @type {number[]} */ [walk]) => this.routes[walk][level]?.key ?? "";
    return [...ways.values()].sort((a, b) => label(a).localeCompare(label(b), "en", { numeric: true }));
  }

  /**
   * The levels at which other walks part from this one.
   * @param {number} walk
   */
  forks(walk) {
    const own = this.routes[walk];
    const partings = this.routes.map((route) => own.findIndex(({ key }, level) => key !== route[level]?.key));
    return [...new Set(partings)].filter((level) => level >= 0).sort((a, b) => a - b);
  }

  /** @param {number} walk The one that is on show. */
  show(walk) {
    if (walk === this.current) return;
    this.current = walk;
    if (this.walks.length > 1) fill(this.root, this.isTree ? this.tree([...this.walks.keys()], 0) : this.list());
  }

  /**
   * Choices on which all the walks agree are passed over.
   * @param {number[]} walks
   * @param {number} first The level of the first choice on which they may differ.
   * @returns {HTMLElement}
   */
  tree(walks, first) {
    let level = first;
    while (this.split(walks, level).length === 1) level += 1;
    const branches = this.split(walks, level).map((way) => {
      const turn = this.routes[way[0]][level];
      const label = [element("span", "quiet", turn ? place(turn) : "otherwise"), turn && code(turn.choice.taken)];
      const ending = way.length === 1 && element("span", "leaf", result(this.walks[way[0]].outcome));
      const isTaken = way.includes(this.current);
      const pick = () => this.go(isTaken ? this.current : way[0], turn?.step.number ?? Infinity);
      const control = keyed(`branch ${level} ${way[0]}`, button("row branch", pick, ...label, ending));
      control.ariaCurrent = String(isTaken);
      return element("li", "", control, way.length > 1 && this.tree(way, level + 1));
    });
    return element("ul", "tree", ...branches);
  }

  /** The choices of the current walk, each with its other ways. */
  list() {
    const own = this.routes[this.current];
    const rows = this.forks(this.current).map((level) => {
      const { step } = own[level];
      const round = own.slice(0, level + 1).filter((turn) => turn.step.line === step.line).length;
      const label = element("span", "quiet", `${place(own[level])}, round ${round}`);
      return element("li", "row", label, this.options(step, "list"));
    });
    return element("ul", "turns", ...rows);
  }

  /**
   * The ways that the choice of a step of the current walk can go, given the choices before it.
   * @param {Step} step
   * @param {string} where Tells these controls from those for the same step elsewhere.
   */
  options(step, where) {
    const own = this.routes[this.current];
    const level = own.findIndex((turn) => turn.step === step);
    const agrees = (/** @type {Turn[]} */ route) =>
      route[level]?.step.number === step.number && own.slice(0, level).every(({ key }, at) => key === route[at].key);
    const walks = [...this.routes.keys()].filter((walk) => agrees(this.routes[walk]));
    const options = this.split(walks, level).map((way) => {
      const { key, choice } = this.routes[way[0]][level];
      const isTaken = way.includes(this.current);
      const option = button("option", () => this.go(isTaken ? this.current : way[0], step.number), code(choice.taken));
      option.ariaPressed = String(isTaken);
      return keyed(`${where} ${key}`, option);
    });
    return element("div", "options", ...options);
  }
}
