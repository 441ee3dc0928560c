// The editors, the form and the results, kept in step with one another and with the link.

import { button, element, fill, keepingFocus } from "../../src/report/page/elements.js";
import { fitted, withCommand, withValues } from "./command.js";
import { switchValues } from "./content.js";
import { save } from "./drafts.js";
import { Editor } from "./editor.js";
import { Form } from "./form.js";
import { linkTo } from "./link.js";
import { Results } from "./results.js";
import { Runner } from "./runner.js";

/** @import { Signature } from "./command.js" */
/** @import { Fault } from "./editor.js" */
/** @import { Choices } from "./form.js" */
/** @import { Work } from "./link.js" */

/**
 * @typedef {object} Outline
 * @property {Record<string, { functions: Signature[] | null, errors: Fault[] }>} files
 * @property {string[]} profiles
 * @property {Record<string, string>} defaults The usual value of each switch.
 */

/** How long the typing has to pause. */
const PAUSE = 200;
const SECOND_FILE = "after.ll";

/** It has a worker of its own, so that errors are marked while a command runs. */
const reader = new Runner();

export class Workbench {
  /** @type {Omit<Choices, "hasTwoPanes">} */
  choices = { functions: [], profiles: [], switches: {} };
  /** @type {Editor[]} */
  editors = [];
  /** Whether the command is to be fitted to the text before it runs. */
  fits = false;
  timer = 0;
  /** Counts the changes, so that an outline which was overtaken is dropped. */
  turn = 0;
  /** @type {() => void} */
  changed = () => {};

  /**
   * @param {string} place
   * @param {Work} work
   * @param {Work} original What "Start again" goes back to.
   * @param {boolean} isWaiting Whether nothing is run until `begin` is called.
   */
  constructor(place, work, original, isWaiting) {
    this.place = place;
    this.work = structuredClone(work);
    this.original = original;
    this.isWaiting = isWaiting;
    this.form = new Form(this);
    this.results = new Results(
      (steps) => this.keep({ steps }),
      () => this.refresh(),
    );
    this.copy = button("action", () => this.copyLink(), "Copy link");
    this.panes = element("div", "panes");
    this.answer = element("div", "answers", this.form.root, this.results.root);
    this.showPanes();
    this.editors[0].header.append(button("action", () => this.startAgain(), "Start again"), this.copy);
    this.refresh();
  }

  get hasTwoPanes() {
    const { files, words } = this.work;
    return files.length > 1 && words.includes(files[1].name);
  }

  /** The second keeps its text while it is hidden. */
  showPanes() {
    for (const file of this.work.files.slice(this.editors.length)) {
      const editor = new Editor(file.name, file.text, (text) => {
        file.text = text;
        this.change({}, true, PAUSE);
      });
      this.editors.push(editor);
      this.panes.append(editor.root);
    }
    for (const editor of this.editors.slice(1)) editor.root.hidden = !this.hasTwoPanes;
  }

  showForm() {
    const choices = { ...this.choices, hasTwoPanes: this.hasTwoPanes };
    keepingFocus(this.form.root, () => this.form.show(this.work.words, choices));
    this.changed();
  }

  /** @param {Partial<Work>} parts */
  keep(parts) {
    Object.assign(this.work, parts);
    save(this.place, this.work);
    fill(this.copy, "Copy link");
  }

  /**
   * @param {Partial<Work>} parts
   * @param {boolean} fits
   * @param {number} pause
   */
  change(parts, fits, pause) {
    this.keep(parts);
    this.fits = fits;
    this.showPanes();
    this.showForm();
    this.halt();
    this.timer = window.setTimeout(() => this.refresh(), pause);
  }

  /**
   * @param {string[]} words
   * @param {boolean} fits
   */
  setWords(words, fits) {
    const isTyped = document.activeElement instanceof HTMLInputElement;
    this.change({ words, steps: [] }, fits, isTyped ? PAUSE : 0);
  }

  /**
   * @param {string} command
   * @param {boolean} wantsTwoPanes
   */
  setCommand(command, wantsTwoPanes) {
    const { files, words: old } = this.work;
    const names = this.choices.functions.map(({ name }) => name);
    const isPair = command === "compare";
    // One function alone can only be compared with another text.
    const hasTwoPanes = isPair && (wantsTwoPanes || (old[0] !== "compare" && names.length < 2));
    if (hasTwoPanes && files.length < 2) {
      files.push({ name: files[0].name === SECOND_FILE ? "second.ll" : SECOND_FILE, text: files[0].text });
    }
    let words = withCommand(old, command, files.slice(0, hasTwoPanes ? 2 : 1).map(({ name }) => name));
    if (isPair && !hasTwoPanes && names.length > 1 && !names.some((name) => name.startsWith("src"))) {
      words = withValues(withValues(words, "--src-fn", [names[0]]), "--tgt-fn", [names[1]]);
    }
    this.setWords(words, true);
  }

  /** @param {string} prediction */
  begin(prediction) {
    this.isWaiting = false;
    this.change({ prediction }, this.fits, 0);
  }

  startAgain() {
    const [{ name, text }] = this.original.files;
    this.editors[0].replace(text);
    this.setWords(this.original.words.map((word) => (word === name ? this.work.files[0].name : word)), false);
  }

  async copyLink() {
    history.replaceState(null, "", linkTo(this.place, this.work));
    try {
      await navigator.clipboard.writeText(location.href);
      fill(this.copy, "Copied");
    } catch {
      fill(this.copy, "Copy the address bar");
    }
  }

  /** Ends whatever is under way. */
  halt() {
    this.turn += 1;
    clearTimeout(this.timer);
    this.results.expire();
  }

  close() {
    this.halt();
    for (const editor of this.editors) editor.view.destroy();
  }

  /** Reads the text for its errors and its functions, and then runs the command. */
  async refresh() {
    this.halt();
    const { turn, work } = this;
    const files = Object.fromEntries(work.files.map(({ name, text }) => [name, text]));
    const { text, status } = await reader.run({ words: null, files });
    if (turn !== this.turn) return;
    if (status === 0) this.absorb(JSON.parse(text));
    this.showForm();
    if (!this.isWaiting) await this.results.run(work.words, files, this.choices.profiles, work.steps);
  }

  /** @param {Outline} outline */
  absorb({ files, profiles, defaults }) {
    const outlines = this.work.files.map(({ name }) => files[name.toWellFormed()]);
    // A lesson may be asking what the error is.
    for (const [index, editor] of this.editors.entries()) editor.mark(this.isWaiting ? [] : outlines[index].errors);
    const earlier = this.choices.functions;
    const { functions } = outlines[0];
    this.choices = { functions: functions ?? earlier, profiles, switches: switchValues(defaults) };
    if (this.fits && functions) this.keep({ words: fitted(this.work.words, functions, earlier) });
  }
}
