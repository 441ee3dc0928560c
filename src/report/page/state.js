// Registers and memory after a step.

import { code, element } from "./elements.js";

/** @import { Binding, MemoryObject, Step } from "./data.js" */

/** @type {Record<string, string>} */
const MARKS = { "?": "undef", p: "poison", 1: "one" };

/** @param {string} bits */
export function lane(bits) {
  const cells = [...bits].map((bit) => element("span", `bit ${MARKS[bit] ?? ""}`, bit));
  return element("span", "lane", ...cells);
}

/** @param {string} text */
function byte(text) {
  if (text.length === 8) return lane(text);
  const kind = text.startsWith("*") ? "pointer" : text === "??" ? "undef" : text === "pp" ? "poison" : "";
  return element("span", `byte ${kind}`, text.replace("*", ""));
}

/**
 * What the steps up to `last` add up to, with the frames of its thread. The step after a gap starts afresh.
 * @param {Step[]} steps
 * @param {number} last
 */
export function stateAfter(steps, last) {
  /** @type {Map<number, { name: string, registers: Map<string, Binding> }>} */
  const frames = new Map();
  /** @type {Map<string, MemoryObject>} */
  const objects = new Map();
  let output = "";
  for (const step of steps.slice(0, last + 1)) {
    if (step.skipped > 0) {
      frames.clear();
      objects.clear();
      output += output && "…";
    }
    output += step.output;
    for (const [id, object] of objects) if (!object.alive) objects.delete(id);
    for (const object of step.objects) objects.set(object.id, object);
    if (step.thread !== steps[last].thread) continue;
    for (const depth of frames.keys()) {
      if (depth > step.depth || (depth === step.depth && step.is_call)) frames.delete(depth);
    }
    const frame = frames.get(step.depth) ?? { name: step.function, registers: new Map() };
    frames.set(step.depth, frame);
    for (const binding of [...step.recalled, ...step.registers]) frame.registers.set(binding.name, binding);
  }
  const stack = [...frames].sort(([a], [b]) => a - b).map(([, frame]) => frame);
  return { stack, objects: [...objects.values()], output };
}

/**
 * @param {Binding[]} registers
 * @param {Step} step
 */
export function registerList(registers, step) {
  const rows = registers.map((binding) =>
    element(
      "div",
      step.registers.includes(binding) ? "entry changed" : "entry",
      code(binding.name),
      element("div", "value", code(binding.text), element("div", "cells", ...binding.bits.map(lane))),
    ),
  );
  return element("div", "entries registers", ...rows);
}

/**
 * Its rows, and how many bytes are left out between them.
 * @param {MemoryObject} object
 * @param {boolean} isChanged
 */
function byteRows({ size, alive, rows, written }, isChanged) {
  if (!alive || size === 0) return [element("span", "quiet", alive ? "no bytes" : "dead")];
  const leftOut = (/** @type {number} */ count) => count > 0 && element("span", "quiet", `… ${count} bytes`);
  const isLong = Object.keys(rows).length > 1;
  let end = 0;
  const parts = Object.entries(rows).flatMap(([start, bytes]) => {
    const gap = leftOut(Number(start) - end);
    end = Number(start) + bytes.length;
    const offset = isLong && element("span", "offset", start);
    const classes = isChanged && written === Number(start) ? "cells written" : "cells";
    return [gap, element("div", classes, offset, ...bytes.map(byte))];
  });
  return [...parts, leftOut(size - end)];
}

/**
 * @param {MemoryObject[]} objects
 * @param {Step} step
 */
export function objectList(objects, step) {
  const rows = objects.map((object) => {
    const isChanged = step.objects.includes(object);
    const bytes = element("div", "bytes", ...byteRows(object, isChanged));
    return element("div", isChanged ? "entry changed" : "entry", code(object.name), bytes);
  });
  return element("div", "entries memory", ...rows);
}
