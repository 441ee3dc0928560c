// The steps of an execution with threads, in one column for each.

import { button, code, element, keyed } from "./elements.js";

/** @import { Step } from "./data.js" */

/** How many steps are shown on each side of the current one. */
const AROUND = 60;

/**
 * Nothing, where there is only one thread.
 * @param {Step[]} steps
 * @param {number} cursor
 * @param {(cursor: number) => void} go
 */
export function threadColumns(steps, cursor, go) {
  const threads = [...new Set(steps.map((step) => step.thread))].sort((a, b) => a - b);
  if (threads.length < 2) return null;
  const heads = threads.map((thread) => element("b", "", `thread ${thread}`));
  const first = Math.max(0, cursor - AROUND);
  const cells = steps.slice(first, cursor + AROUND).map((step, row) => {
    const details = [step.effect, step.source?.text].map((text) => text && element("span", "detail", text));
    const isRead = step.number === steps[cursor].source?.step;
    const label = [element("span", "quiet", String(step.line)), code(step.instruction), ...details];
    const cell = button(isRead ? "turn read" : "turn", () => go(first + row), ...label);
    cell.ariaCurrent = String(first + row === cursor);
    cell.style.gridArea = `${row + 2} / ${threads.indexOf(step.thread) + 1}`;
    return keyed(`turn ${step.number}`, cell);
  });
  return element("div", "threads", ...heads, ...cells);
}
