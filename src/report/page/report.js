// All the sections of a report. The page that `--html` writes and the playground both show this.

import { element, prose } from "./elements.js";
import { Player } from "./player.js";
import { lane } from "./state.js";

/** @import { Heading, Page, Section } from "./data.js" */

/**
 * @typedef {object} Hooks
 * @property {(rule: string) => string | undefined} [address] Where a rule can be read in full.
 * @property {() => void} [moved] Called when a player shows another step.
 */

/** @param {string | null} verdict None for a file that was not compared. */
function badge(verdict) {
  return element("span", `verdict ${verdict ?? "error"}`, verdict ?? "error");
}

/** @param {Heading} heading */
function label({ file, title, is_reversed }) {
  return `${file === null ? "" : `${file} `}${title}${is_reversed ? " (reversed)" : ""}`;
}

/**
 * A line for each comparison, and a column for each profile.
 * @param {Heading[]} headings
 * @param {string[]} profiles
 */
function verdictTable(headings, profiles) {
  const rows = [...new Set(headings.map(label))].map((name) => {
    const own = headings.filter((heading) => label(heading) === name);
    const cells = profiles.map((profile) => own.find((heading) => (heading.profile ?? profile) === profile));
    const verdicts = cells.map((heading) => element("td", "", heading && badge(heading.verdict)));
    return element("tr", "", element("th", "", element("code", "", name)), ...verdicts);
  });
  const names = element("tr", "", element("td", ""), ...profiles.map((profile) => element("th", "", profile)));
  return element("div", "panel overview", element("table", "", names, ...rows));
}

/** @param {Page} page */
function overview({ overview: headings, sections, profiles }) {
  const counts = [...new Set(headings.map(({ verdict }) => verdict))].map((verdict) =>
    element("span", "", `${headings.filter((heading) => heading.verdict === verdict).length} `, badge(verdict)),
  );
  const hidden = headings.length - sections.length;
  return [
    headings.some(({ profile }) => profile !== null) && verdictTable(headings, profiles),
    headings.some(({ file, verdict }) => file !== null || verdict === null) &&
      headings.length > 1 &&
      element("p", "tally", ...counts),
    hidden > 0 && element("p", "notice", `Only the worst are shown below, and ${hidden} more are not.`),
  ];
}

export function legend() {
  const keys = (/** @type {string[]} */ names) => names.map((name) => element("kbd", "", name));
  return element(
    "div",
    "legend",
    element("span", "", lane("?"), " undef"),
    element("span", "", lane("p"), " poison"),
    element("span", "keys", ...keys(["←", "→"]), " step"),
    element("span", "keys", ...keys(["[", "]"]), " other choices"),
  );
}

export class Report {
  /**
   * @param {Page} page
   * @param {Hooks} hooks
   */
  constructor(page, hooks = {}) {
    this.page = page;
    this.hooks = hooks;
    /** @type {Player[]} Those that have steps. */
    this.players = [];
    /** @type {Player | undefined} The one that the keyboard steers. */
    this.active = undefined;
    this.root = element("div", "report", ...overview(page), ...page.sections.map((section) => this.article(section)));
  }

  /** @param {Section} section */
  article({ title, file, profile, is_reversed, verdict, failure, reason, summary, sides }) {
    const host = {
      statement: this.statement.bind(this),
      activate: this.activate.bind(this),
      moved: () => this.hooks.moved?.(),
    };
    const players = sides.map((side) => new Player(side, host));
    this.players.push(...players.filter(({ canStep }) => canStep));
    const context = [file, is_reversed && "reversed", profile && `under ${profile}`];
    const heading = element(
      "h2",
      "",
      element("code", "", title),
      ...context.map((text) => text && element("span", "context", text)),
      (verdict !== null || failure !== null) && badge(verdict),
      element("span", "reason", reason),
    );
    const text = failure ?? summary.join("\n");
    const body = element("div", "sides", ...players.map(({ root }) => root));
    return element("article", "", heading, text !== "" && element("pre", "summary", text), body);
  }

  /**
   * @param {string} kind
   * @param {string} rule
   */
  statement(kind, rule) {
    const address = this.hooks.address?.(rule);
    const name = address ? Object.assign(element("a", "", rule), { href: address }) : rule;
    return element("p", "statement", element("b", "", `${kind}: `, name, "."), " ", ...prose(this.page.rules[rule] ?? ""));
  }

  /** @param {Player} player */
  activate(player) {
    this.active = player;
    for (const other of this.players) other.root.classList.toggle("active", other === player && this.players.length > 1);
  }

  /** For each player, its walk and its place in that. */
  get positions() {
    return this.players.map(({ walk, cursor }) => [walk, cursor]);
  }

  /**
   * Shows a step of each side, once the report is in the document.
   * @param {number[][]} positions As `positions` gave them, perhaps for another report.
   */
  start(positions = []) {
    for (const [index, player] of this.players.entries()) {
      const [walk, cursor] = positions[index] ?? [0, 0];
      player.show(player.side.walks[walk] ? walk : 0, cursor);
    }
    if (this.players.length > 0) this.activate(this.players[0]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    if (!isShortcut && this.active?.press(event.key)) event.preventDefault();
  }
}
