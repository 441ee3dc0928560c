// The source, with the line of a step and the values of its registers.

import { code, element, fill } from "./elements.js";

/** @import { Binding, Side, Step, Walk } from "./data.js" */

export class Listing {
  /**
   * @param {Side} side
   * @param {(line: number) => void} visit
   */
  constructor(side, visit) {
    /** @type {Map<number, { row: HTMLElement, note: HTMLElement }>} */
    this.lines = new Map();
    this.root = element("div", "source");
    const rows = element("div", "lines");
    for (const [number, text] of side.lines) {
      if (this.lines.size > 0 && !this.lines.has(number - 1)) rows.append(element("div", "gap", "⋮"));
      const note = element("span", "note");
      const row = element("div", "line", element("span", "line-number", String(number)), code(text), note);
      row.addEventListener("click", () => visit(number));
      this.lines.set(number, { row, note });
      rows.append(row);
    }
    this.root.append(rows);
  }

  /**
   * @param {Walk} walk
   * @param {Step} step
   * @param {Binding[]} registers Each is shown beside its definition.
   */
  mark(walk, step, registers) {
    const executed = new Set(walk.steps.map(({ line }) => line));
    const tainted = new Set(walk.path?.stops.filter((stop) => stop.step <= step.number).map(({ line }) => line));
    for (const [number, { row, note }] of this.lines) {
      row.className = "line";
      row.classList.toggle("executed", executed.has(number));
      row.classList.toggle(`carries-${walk.path?.state}`, tainted.has(number));
      row.classList.toggle("current", number === step.line);
      row.classList.toggle("fault", number === step.line && step.effect.startsWith("ub: "));
      const values = registers.filter(({ line }) => line === number);
      fill(note, ...values.map(({ state, text }) => element("span", `tag ${state}`, text)));
    }
    const row = this.lines.get(step.line)?.row;
    const { scrollTop, clientHeight } = this.root;
    if (row && (row.offsetTop < scrollTop || row.offsetTop + 2 * row.offsetHeight > scrollTop + clientHeight)) {
      this.root.scrollTop = row.offsetTop - clientHeight / 4;
    }
  }
}
