// A link holds a place in the site, and after `?` all that the visitor has done there.

import lz from "lz-string";

/** @typedef {{ name: string, text: string }} File */

/**
 * @typedef {object} Work
 * @property {File[]} files One or two.
 * @property {string[]} words The command line after `mayhap`.
 * @property {number[][]} steps For each side, which execution is on show and which of its steps.
 * @property {string | null} prediction In a lesson, none until the answer has been asked for.
 */

const VERSION = 1;

/**
 * @param {string} place
 * @param {Work} work
 */
export function linkTo(place, work) {
  const packed = lz.compressToEncodedURIComponent(JSON.stringify({ version: VERSION, ...work }));
  // Chat programs end a link at these two.
  return `#/${place}?${packed.replaceAll("+", "_").replaceAll("$", "~")}`;
}

/** @param {string} link */
export function placeOf(link) {
  return link.replace(/^#\/?/, "").split("?")[0];
}

/**
 * @param {string} link
 * @returns {Work | null} None if the link names only a place.
 * @throws {Error} If it is damaged.
 */
export function workOf(link) {
  const packed = link.split("?")[1];
  if (!packed) return null;
  const { version, files, words, steps, prediction } = unpack(packed);
  if (version > VERSION) throw new Error("This link was made by a later version of the playground.");
  const isText = (/** @type {unknown} */ value) => typeof value === "string";
  /** @type {(list: unknown, isItem: (item: any) => boolean) => boolean} */
  const isList = (list, isItem) => Array.isArray(list) && list.every(isItem);
  const isWhole =
    isList(files, (file) => isText(file?.name) && isText(file.text)) &&
    [1, 2].includes(files.length) &&
    isList(words, isText) &&
    isList(steps, (step) => isList(step, Number.isInteger) && step.length === 2) &&
    (prediction === null || isText(prediction));
  if (!isWhole) throw new Error("This link is damaged. Perhaps its end was cut off.");
  return { files, words, steps, prediction };
}

/** @param {string} packed */
function unpack(packed) {
  try {
    return JSON.parse(lz.decompressFromEncodedURIComponent(packed.replaceAll("_", "+").replaceAll("~", "$"))) ?? {};
  } catch {
    return {};
  }
}
