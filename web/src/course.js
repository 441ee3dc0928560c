// The list of lessons, and one lesson.

import { join } from "shlex";

import { button, element, fill, prose } from "../../src/report/page/elements.js";
import { content, link, ruleLink } from "./content.js";
import { terminal } from "./terminal.js";
import { Workbench } from "./workbench.js";

/** @import { Lesson, Part } from "../tools/lessons.js" */
/** @import { Work } from "./link.js" */

const lessons = content.course.flatMap((unit) => unit.lessons);

/** @param {string} name */
export function findLesson(name) {
  return lessons.find((lesson) => lesson.name === name);
}

/** @param {Lesson} lesson */
function address({ name }) {
  return `#/course/${name}`;
}

export function courseView() {
  const units = content.course.flatMap(({ title, lessons: own }) => {
    const items = own.map((lesson) => element("li", "", link(address(lesson), "", ...prose(lesson.title))));
    const list = Object.assign(element("ol", "", ...items), { start: lessons.indexOf(own[0]) + 1 });
    return [element("h3", "", title), list];
  });
  const advice =
    "Each lesson asks a question, and has you predict the answer before it shows it. Then change the lesson, and see " +
    "what follows. You need to know a little LLVM IR.";
  const heading = element("h2", "", "A course in undef, poison and NaNs");
  return element("div", "reading", heading, element("p", "", advice), ...units);
}

/** @param {string} text */
function paragraph(text) {
  return element("p", "", ...prose(text));
}

/**
 * @param {Lesson} lesson
 * @returns {Work}
 */
function freshWork({ name, code, parts }) {
  const words = parts.flatMap((part) => ("words" in part ? [part.words] : []))[0];
  return { files: [{ name: `${name}.ll`, text: code }], words, steps: [], prediction: null };
}

/**
 * What follows the prediction, with a button for each command.
 * @param {Lesson} lesson
 * @param {Workbench} bench
 */
function explanation({ parts }, bench) {
  /** @type {Map<HTMLElement, string>} */
  const commands = new Map();
  const shown = parts.map((/** @type {Part} */ part) => {
    if ("prose" in part) return paragraph(part.prose);
    if ("rules" in part) {
      return element("p", "", ...part.rules.flatMap((rule, index) => [index ? ", " : "Rules: ", ruleLink(rule)]), ".");
    }
    if ("recorded" in part) {
      return element("div", "recorded", terminal(part.recorded), element("p", "quiet", "Recorded, as it needs LLVM."));
    }
    const run = () => {
      bench.setWords(part.words, false);
      if (bench.answer.getBoundingClientRect().top > innerHeight / 2) bench.answer.scrollIntoView();
    };
    const control = button("row command", run, element("code", "", `mayhap ${join(part.words)}`));
    commands.set(control, join(part.words));
    return control;
  });
  bench.changed = () => {
    for (const [control, line] of commands) control.ariaCurrent = String(line === join(bench.work.words));
  };
  return shown;
}

/**
 * @param {Lesson} lesson
 * @param {Work | null} work
 */
export function lessonView(lesson, work) {
  const original = freshWork(lesson);
  const { prediction } = work ?? original;
  const bench = new Workbench(`course/${lesson.name}`, work ?? original, original, prediction === null);
  const notes = element("section", "panel notes");
  const question = element("p", "question", element("b", "", "Predict: "), ...prose(lesson.question));
  const right = element("div", "right");

  const reveal = (/** @type {string} */ guess) => {
    fill(notes, question, guess !== "" && element("p", "guess", `You said: ${guess}`), ...explanation(lesson, bench));
    fill(right, bench.answer);
  };
  if (prediction === null) {
    const box = Object.assign(element("input", ""), { placeholder: "Your prediction", ariaLabel: "Your prediction" });
    const form = element("form", "prediction", box, element("button", "action primary", "Show the answer"));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      reveal(box.value);
      bench.begin(box.value);
      notes.querySelector("button")?.focus({ preventScroll: true });
    });
    fill(notes, question, form);
    fill(right, element("p", "placeholder", "The answer will be here once you have made your prediction."));
  } else {
    reveal(prediction);
  }

  const index = lessons.indexOf(lesson);
  const [previous, next] = [lessons[index - 1], lessons[index + 1]];
  const neighbours = element(
    "p",
    "neighbours",
    previous && link(address(previous), "", "← Previous"),
    next && link(address(next), "", "Next →"),
  );
  const heading = element("h2", "", element("span", "", `${index + 1}. `, ...prose(lesson.title)));
  const introduction = element("div", "introduction", neighbours, heading, ...lesson.introduction.map(paragraph));
  const left = element("div", "left", introduction, bench.panes, notes);
  return { bench, root: element("div", "workbench lesson", left, right) };
}
