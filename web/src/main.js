// Shows the place that the address names.

import { element, fill } from "../../src/report/page/elements.js";
import { content, link } from "./content.js";
import { courseView, findLesson, lessonView } from "./course.js";
import { restore } from "./drafts.js";
import { placeOf } from "./link.js";
import { Workbench } from "./workbench.js";

/** @import { Work } from "./link.js" */
/** @typedef {{ title: string, root: HTMLElement, bench?: Workbench }} View */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {Workbench | undefined} */
let bench;

/**
 * @param {Work | null} work
 * @returns {View}
 */
function playView(work) {
  const own = new Workbench("", work ?? content.sample, content.sample, false);
  const root = element("div", "workbench", element("div", "left", own.panes), element("div", "right", own.answer));
  return { title: "Playground", root, bench: own };
}

/**
 * @param {string} name
 * @returns {View | undefined}
 */
function chapterView(name) {
  const template = document.getElementById(`chapter-${name}`);
  if (!(template instanceof HTMLTemplateElement)) return undefined;
  const root = element("div", "reading chapter", template.content.cloneNode(true));
  return { title: root.querySelector("h2")?.textContent ?? name, root };
}

/**
 * @param {string} place
 * @param {Work | null} work
 * @returns {View | undefined}
 */
function viewOf(place, work) {
  const [section, name] = place.split("/");
  if (section === "") return playView(work);
  if (section === "semantics") return chapterView(name ?? "README");
  if (section !== "course") return undefined;
  if (!name) return { title: "Course", root: courseView() };
  const lesson = findLesson(name);
  return lesson && { title: lesson.title, ...lessonView(lesson, work) };
}

/**
 * @param {string} message
 * @returns {View}
 */
function refusal(message) {
  const way = element("p", "", link("#/", "", "Go to the playground"));
  return { title: "No such page", root: element("div", "reading refusal", element("h2", "", message), way) };
}

/**
 * @param {string} address
 * @param {boolean} isReload
 */
function open(address, isReload) {
  let work;
  try {
    work = restore(address, isReload);
  } catch (error) {
    return refusal(error instanceof Error ? error.message : String(error));
  }
  // What was done in a lesson that is gone can still be run.
  return viewOf(placeOf(address), work) ?? (work ? playView(work) : refusal("There is no such page."));
}

/** @param {boolean} isReload */
function route(isReload) {
  bench?.close();
  const view = open(location.hash, isReload);
  const [section, , entry] = placeOf(location.hash).split("/");
  bench = view.bench;
  document.title = `${view.title} · mayhap`;
  fill(main, view.root);
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#/${section}` ? "page" : null;
  }
  const target = entry ? document.getElementById(`entry-${entry}`) : null;
  if (target) target.scrollIntoView();
  else scrollTo(0, 0);
}

addEventListener("hashchange", () => route(false));
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest(".pane, .form, .notes") !== null;
  if (!isTyping) bench?.results.report?.press(event);
});
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
route(arrival?.type === "reload");
