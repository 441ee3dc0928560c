// The controls for a command.

import { join, split } from "shlex";

import { button, element, fill, keyed } from "../../src/report/page/elements.js";
import { CALLS, COMMANDS, callee, valuesOf, withFlag, withValues } from "./command.js";

/** @import { Signature } from "./command.js" */

/**
 * What there is to choose from.
 * @typedef {object} Choices
 * @property {Signature[]} functions
 * @property {string[]} profiles
 * @property {Record<string, string[]>} switches
 * @property {boolean} hasTwoPanes
 */

/**
 * @typedef {object} Owner
 * @property {(words: string[], fits: boolean) => void} setWords With `fits`, the arguments are made to fit the callee.
 * @property {(command: string, hasTwoPanes: boolean) => void} setCommand
 */

/**
 * @param {string} name
 * @param {HTMLElement} control
 */
function field(name, control) {
  return element("label", "field", element("span", "", name), keyed(name, control));
}

/**
 * @param {[string, string][]} options Each value with its label.
 * @param {string} value
 * @param {(value: string) => void} chosen
 */
function menu(options, value, chosen) {
  const all = options.some(([own]) => own === value) ? options : [...options, [value, value]];
  const select = element("select", "", ...all.map(([own, label]) => new Option(label, own)));
  select.value = value;
  select.addEventListener("change", () => chosen(select.value));
  return select;
}

/**
 * @param {string} name
 * @param {boolean} isChecked
 * @param {(isChecked: boolean) => void} toggled
 */
function checkbox(name, isChecked, toggled) {
  const box = Object.assign(element("input", ""), { type: "checkbox", checked: isChecked });
  box.addEventListener("change", () => toggled(box.checked));
  return element("label", "field", keyed(name, box), element("span", "", name));
}

/**
 * @param {string} value
 * @param {(value: string) => void} typed
 */
function textBox(value, typed) {
  const box = Object.assign(element("input", ""), { value, spellcheck: false, autocapitalize: "off" });
  box.addEventListener("input", () => typed(box.value));
  return box;
}

export class Form {
  /** @type {string[]} */
  words = [];
  /** What the fields were last drawn from. */
  drawn = "";

  /** @param {Owner} owner */
  constructor(owner) {
    this.owner = owner;
    this.tabs = element("div", "tabs");
    this.fields = element("div", "fields");
    this.switches = element("div", "fields");
    this.summary = element("summary", "");
    this.more = element("details", "", this.summary, this.switches);
    this.line = textBox("", (line) => this.readLine(line));
    this.line.ariaLabel = "Command line";
    const prompt = element("label", "prompt", element("code", "", "$ mayhap"), this.line);
    this.root = element("section", "panel form", this.tabs, this.fields, this.more, prompt);
  }

  /** @param {string} line */
  readLine(line) {
    let words;
    try {
      words = split(line);
    } catch {
      this.line.setCustomValidity("A quotation mark is not closed.");
      return;
    }
    this.line.setCustomValidity("");
    this.owner.setWords(words[0] === "mayhap" ? words.slice(1) : words, false);
  }

  /**
   * @param {string} option
   * @param {string[]} values
   * @param {boolean} fits
   */
  set(option, values, fits = false) {
    // A witness belongs to the command that it came from.
    this.owner.setWords(withValues(withValues(this.words, "--replay", []), option, values), fits);
  }

  /**
   * @param {string[]} words
   * @param {Choices} choices
   */
  show(words, choices) {
    this.words = words;
    if (document.activeElement !== this.line) {
      this.line.value = join(words);
      this.line.setCustomValidity("");
    }
    // A box that is being typed in has to stay.
    const focused = document.activeElement;
    const isTyping = focused instanceof HTMLInputElement && focused.type === "text" && this.fields.contains(focused);
    const drawn = JSON.stringify([words, choices]);
    if (!isTyping && drawn !== this.drawn) this.draw(choices);
    this.drawn = drawn;
  }

  /** @param {Choices} choices */
  draw(choices) {
    const [command] = this.words;
    const tabs = COMMANDS.map((name) => {
      const tab = button("tab", () => this.owner.setCommand(name, choices.hasTwoPanes), name);
      tab.ariaPressed = String(name === command);
      return keyed(name, tab);
    });
    const hasSemantics = command === "compare" || CALLS.includes(command);
    fill(this.tabs, ...tabs);
    fill(
      this.fields,
      ...(CALLS.includes(command) ? this.callFields(choices) : []),
      ...(command === "compare" ? this.pairFields(choices) : []),
      hasSemantics && this.profileField(choices),
    );
    const settings = valuesOf(this.words, "--set");
    this.more.hidden = !hasSemantics;
    fill(this.summary, "Switches", settings.length > 0 && element("code", "", settings.join(", ")));
    fill(this.switches, ...Object.entries(choices.switches).map(([key, values]) => this.switchField(key, values)));
  }

  /** @param {Choices} choices */
  callFields({ functions }) {
    const called = callee(this.words, functions);
    const parameters = called?.parameters ?? [];
    const argument = (/** @type {number} */ index) => valuesOf(this.words, "--arg")[index] ?? "";
    const boxes = parameters.map(({ name, type }, index) => {
      const box = textBox(argument(index), (value) =>
        this.set("--arg", parameters.map((_, other) => (other === index ? value : argument(other)))),
      );
      box.title = "A constant, such as 7, undef or poison";
      return field(`${type} ${name}`, box);
    });
    const chosen = (/** @type {string} */ name) => this.set("--function", [name], true);
    return [field("Function", menu(functionOptions(functions), called?.name ?? "", chosen)), ...boxes];
  }

  /** @param {Choices} choices */
  pairFields({ functions, hasTwoPanes }) {
    /** @type {(name: string, option: string, usual: string) => HTMLElement} */
    const side = (name, option, usual) => {
      const chosen = (/** @type {string} */ own) => this.set(option, [own]);
      return field(name, menu(functionOptions(functions), valuesOf(this.words, option)[0] ?? usual, chosen));
    };
    /** @type {(name: string, flag: string) => HTMLElement} */
    const flag = (name, flag) =>
      checkbox(name, this.words.includes(flag), (isGiven) =>
        this.owner.setWords(withFlag(withValues(this.words, "--replay", []), flag, isGiven), false),
      );
    return [
      ...(hasTwoPanes ? [] : [side("Before", "--src-fn", "src"), side("After", "--tgt-fn", "tgt")]),
      checkbox("Two panes", hasTwoPanes, (isChecked) => this.owner.setCommand("compare", isChecked)),
      flag("Reversed", "--reverse"),
      flag("No undef input", "--no-undef-input"),
      flag("No poison input", "--no-poison-input"),
    ];
  }

  /** @param {Choices} choices */
  profileField({ profiles }) {
    const [usual] = profiles;
    /** @type {[string, string][]} */
    const options = profiles.map((name) => [name, name]);
    const chosen = (/** @type {string} */ name) => this.set("--semantics", name === usual ? [] : [name]);
    const value = valuesOf(this.words, "--semantics")[0] ?? usual ?? "";
    return field("Semantics", menu([...options, ["all", "all, side by side"]], value, chosen));
  }

  /**
   * @param {string} key
   * @param {string[]} values
   */
  switchField(key, values) {
    const isOwn = (/** @type {string} */ setting) => setting.startsWith(`${key}=`);
    /** @type {[string, string][]} */
    const options = values.map((value) => [`${key}=${value}`, value]);
    const chosen = (/** @type {string} */ setting) => {
      const others = valuesOf(this.words, "--set").filter((other) => !isOwn(other));
      this.set("--set", setting === "" ? others : [...others, setting]);
    };
    const value = valuesOf(this.words, "--set").findLast(isOwn) ?? "";
    return field(key, menu([["", "as the profile"], ...options], value, chosen));
  }
}

/**
 * @param {Signature[]} functions
 * @returns {[string, string][]}
 */
function functionOptions(functions) {
  return functions.map(({ name }) => [name, `@${name}`]);
}
