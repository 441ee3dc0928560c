// Reads the course in `examples/`.

import { readFileSync } from "node:fs";

import { split } from "shlex";

/**
 * A paragraph, a command to run, one that needs an outside tool with its output, or the rules that a lesson is about.
 * @typedef {{ prose: string } | { words: string[] } | { recorded: string } | { rules: string[] }} Part
 */

/**
 * @typedef {object} Lesson
 * @property {string} name
 * @property {string} title
 * @property {string[]} introduction
 * @property {string} code
 * @property {string} question
 * @property {Part[]} parts What follows the question.
 */

const FOLDER = new URL("../../examples/", import.meta.url);

/** @param {string} comment */
function paragraphs(comment) {
  return comment.split(/\n\n+/).map((text) => text.trim().replaceAll("\n", " "));
}

/**
 * @param {string} comment
 * @param {string} name
 * @returns {Part[]}
 */
function partsOf(comment, name) {
  if (!comment.startsWith("$ ")) {
    return paragraphs(comment).map((prose) =>
      prose.startsWith("Rules: ") ? { rules: prose.replace(/^Rules: |\.$/g, "").split(", ") } : { prose },
    );
  }
  return comment.split(/^(?=\$ )/m).map((transcript) => {
    const [, program, ...words] = split(transcript.split("\n")[0]);
    const path = `examples/${name}.ll`;
    const needsMore = words.some((word) => ["|", ">", "--passes", "--opt", "--optimizer"].includes(word));
    if (program !== "mayhap" || !words.includes(path) || needsMore) return { recorded: transcript.trimEnd() };
    return { words: words.map((word) => (word === path ? `${name}.ll` : word)) };
  });
}

/**
 * Blank lines divide a lesson into code and comments. The first comment introduces it, and one asks to "Predict".
 * @param {string} name
 * @param {string} title
 * @returns {Lesson}
 */
function readLesson(name, title) {
  const blocks = readFileSync(new URL(`${name}.ll`, FOLDER), "utf8").trim().split(/\n\n+/);
  const isComment = (/** @type {string} */ block) => block.split("\n").every((line) => line.startsWith(";"));
  const comments = blocks.filter(isComment).map((block) => block.replace(/^; ?/gm, ""));
  const asked = comments.findIndex((comment) => comment.startsWith("Predict: "));
  const parts = comments.slice(asked + 1).flatMap((comment) => partsOf(comment, name));
  if (asked < 0 || !parts.some((part) => "words" in part)) {
    throw new Error(`examples/${name}.ll needs a comment that starts with "Predict: ", and after it a command`);
  }
  return {
    name,
    title,
    introduction: comments.slice(0, asked).flatMap(paragraphs).slice(1),
    code: `${blocks.filter((block) => !isComment(block)).join("\n\n")}\n`,
    question: paragraphs(comments[asked].replace("Predict: ", "")).join(" "),
    parts,
  };
}

/** The lessons under each heading of the course's README. */
export function readCourse() {
  const sections = readFileSync(new URL("README.md", FOLDER), "utf8").split(/^## /m).slice(1);
  const units = sections.map((section) => ({
    title: section.split("\n")[0],
    lessons: [...section.matchAll(/^\d+\. \[(.*)\]\((.*)\.ll\)$/gm)].map(([, title, name]) => readLesson(name, title)),
  }));
  return units.filter(({ lessons }) => lessons.length > 0);
}
