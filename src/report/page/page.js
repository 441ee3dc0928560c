// Shows the data of the page. Whatever comes from the data is put in text nodes, never in markup.

/** @typedef {"defined" | "undef" | "poison"} State */
/** @typedef {{ name: string, line: number, text: string, state: State, bits: string[] }} Binding */
/** @typedef {{ id: number, name: string, size: number, alive: boolean, bytes: string[] }} MemoryObject */
/** @typedef {{ kinds: string[], taken: string }} Choice */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {number} skipped How many steps are left out before it.
 * @property {number} line
 * @property {string} instruction
 * @property {string} effect
 * @property {number} depth That of the innermost frame after it.
 * @property {string} function
 * @property {boolean} is_call
 * @property {Binding[]} registers Those that it set.
 * @property {MemoryObject[]} objects Those that it changed.
 * @property {string} output
 * @property {Choice | null} choice
 */

/** @typedef {{ state: State, origin: string, stops: { step: number, line: number, instruction: string }[] }} Path */
/** @typedef {{ witness: string, steps: Step[], outcome: string, rule: string | null, path: Path | null }} Walk */
/** @typedef {{ text: string, walk: number | null, is_offending: boolean }} Row */

/**
 * One function, with what it does on one input.
 * @typedef {object} Side
 * @property {string | null} role
 * @property {string} file
 * @property {[number, string][]} lines
 * @property {string} heading
 * @property {Row[]} rows
 * @property {Walk[]} walks
 * @property {string[]} notices
 */

/**
 * One call, or one comparison.
 * @typedef {object} Section
 * @property {string} title
 * @property {string | null} verdict
 * @property {string} reason
 * @property {string[]} summary
 * @property {Side[]} sides
 */

/** @typedef {{ title: string, rules: Record<string, string>, sections: Section[], hidden: number }} Page */
/** @typedef {Node | string | false | null | undefined} Child */

/** @type {Page} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

// Elements

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/**
 * @param {string} classes
 * @param {() => void} act
 * @param {...Child} children
 */
function button(classes, act, ...children) {
  const made = element("button", classes, ...children);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} title
 * @param {...Child} children
 */
function panel(title, ...children) {
  return element("section", "panel", element("h3", "", title), ...children);
}

// IR, values and prose

const TOKEN = new RegExp(
  [
    /(?<comment>;.*)/,
    /(?<name>[%@](?:"[^"]*"|[-\w$.]+))/,
    /(?<string>c?"[^"]*")/,
    /(?<label>^[-\w$.]+:)/,
    /(?<type>\b(?:i\d+|ptr|void|half|bfloat|float|double|fp128|x86_fp80|label)\b)/,
    /(?<poison>\bpoison\b)/,
    /(?<undef>\bundef\b)/,
    /(?<number>-?\b\d[\w.?]*(?:[-+]\d+)?|\b(?:true|false|null|zeroinitializer)\b)/,
    /(?<word>[\w.]+)|(?<other>.)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gsu",
);

/** @param {string} text */
function code(text) {
  const tokens = [...text.matchAll(TOKEN)].map((match) => {
    const [kind] = Object.entries(match.groups ?? {}).find(([, part]) => part !== undefined) ?? ["other"];
    return kind === "other" || kind === "word" ? match[0] : element("span", `token-${kind}`, match[0]);
  });
  return element("code", "", ...tokens);
}

/** @param {string} text An outcome, or what came of a step. */
function result(text) {
  return text.startsWith("ub: ") ? element("code", "ub", text) : code(text);
}

/**
 * @param {string} kind
 * @param {string} rule
 */
function statement(kind, rule) {
  const parts = (page.rules[rule] ?? "")
    .split("`")
    .map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element("p", "statement", element("b", "", `${kind}: ${rule}.`), " ", ...parts);
}

/** @type {Record<string, string>} */
const MARKS = { "?": "undef", p: "poison", 1: "one" };

/** @param {string} bits */
function lane(bits) {
  const cells = [...bits].map((bit) => element("span", `bit ${MARKS[bit] ?? ""}`, bit));
  return element("span", "lane", ...cells);
}

/** @param {string} text */
function byte(text) {
  if (text.length === 8) return lane(text);
  const kind = text.startsWith("*") ? "pointer" : text === "??" ? "undef" : text === "pp" ? "poison" : "";
  return element("span", `byte ${kind}`, text.replace("*", ""));
}

// The machine's state

/**
 * What the steps up to `last` add up to. A gap in them hides all that came before it.
 * @param {Step[]} steps
 * @param {number} last
 */
function stateAfter(steps, last) {
  /** @type {Map<number, { name: string, registers: Map<string, Binding> }>} */
  const frames = new Map();
  /** @type {Map<number, MemoryObject>} */
  const objects = new Map();
  let output = "";
  for (const step of steps.slice(0, last + 1)) {
    if (step.skipped > 0) {
      frames.clear();
      objects.clear();
      output += output && "…";
    }
    for (const depth of frames.keys()) {
      if (depth > step.depth || (depth === step.depth && step.is_call)) frames.delete(depth);
    }
    const frame = frames.get(step.depth) ?? { name: step.function, registers: new Map() };
    frames.set(step.depth, frame);
    for (const binding of step.registers) frame.registers.set(binding.name, binding);
    for (const [id, object] of objects) if (!object.alive) objects.delete(id);
    for (const object of step.objects) objects.set(object.id, object);
    output += step.output;
  }
  const stack = [...frames].sort(([a], [b]) => a - b).map(([, frame]) => frame);
  return { stack, objects: [...objects.values()], output };
}

/**
 * @param {Binding[]} registers
 * @param {Step} step
 */
function registerList(registers, step) {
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
 * @param {MemoryObject[]} objects
 * @param {Step} step
 */
function objectList(objects, step) {
  const rows = objects.map((object) => {
    const more = object.size - object.bytes.length;
    const note = !object.alive ? "dead" : more > 0 && `and ${more} more bytes`;
    const cells = element("div", "cells", ...object.bytes.map(byte), note && element("span", "quiet", note));
    return element("div", step.objects.includes(object) ? "entry changed" : "entry", code(object.name), cells);
  });
  return element("div", "entries memory", ...rows);
}

// The tree of choices

/** @typedef {{ step: Step, choice: Choice, key: string }} Turn */

/**
 * @param {Walk} walk
 * @returns {Turn[]}
 */
function turns(walk) {
  return walk.steps.flatMap((step) =>
    step.choice ? [{ step, choice: step.choice, key: `${step.number} ${step.choice.taken}` }] : [],
  );
}

/**
 * Sorts walks that agree on their first `level` choices by the next one.
 * @param {Turn[][]} routes Those of all walks.
 * @param {number[]} walks
 * @param {number} level
 */
function split(routes, walks, level) {
  /** @type {Map<string | number, number[]>} */
  const ways = new Map();
  for (const walk of walks) {
    const key = routes[walk][level]?.key ?? walk;
    ways.set(key, [...(ways.get(key) ?? []), walk]);
  }
  const label = (/** @type {number[]} */ [walk]) => routes[walk][level]?.key ?? "";
  return [...ways.values()].sort((a, b) => label(a).localeCompare(label(b), "en", { numeric: true }));
}

// The source

class Listing {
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

// One side, and its place in one execution

class Player {
  /** @type {Player | undefined} The one that the keyboard steers. */
  static active;

  /** @param {Side} side */
  constructor(side) {
    this.side = side;
    this.routes = side.walks.map(turns);
    this.walk = 0;
    this.cursor = 0;
    this.listing = new Listing(side, (line) => this.visit(line));
    this.slider = element("input", "");
    this.slider.type = "range";
    this.slider.ariaLabel = "Step";
    this.slider.addEventListener("input", () => this.show(this.walk, this.slider.valueAsNumber));
    this.position = element("span", "position");
    this.now = element("div", "now");
    this.now.ariaLive = "polite";
    this.state = element("div", "column");
    /** @type {{ control: HTMLElement, walks: number[] }[]} Each is marked while one of its walks is on show. */
    this.links = [];

    const canStep = side.walks.some((walk) => walk.steps.length > 0);
    const title = element("header", "", side.role && element("b", "", side.role), element("code", "", side.file));
    const program = element("section", "panel program", title, canStep && this.controls(), this.listing.root);
    const hasTree = side.walks.length > 1;
    this.root = element(
      "div",
      "side",
      element(
        "div",
        "columns",
        element("div", "column", program, canStep && this.now),
        element(
          "div",
          "column",
          side.heading !== "" && this.outcomes(),
          hasTree && panel("Choices", this.tree([...side.walks.keys()], 0)),
          ...side.notices.map((notice) => element("p", "notice", notice)),
          this.state,
        ),
      ),
    );
    if (!canStep) return;
    Player.active ??= this;
    for (const event of ["pointerdown", "focusin"]) this.root.addEventListener(event, () => (Player.active = this));
  }

  get steps() {
    return this.side.walks[this.walk]?.steps ?? [];
  }

  controls() {
    /**
     * @param {string} sign
     * @param {string} name
     * @param {string} key
     */
    const control = (sign, name, key) => {
      const made = button("control", () => this.press(key), sign);
      made.title = made.ariaLabel = name;
      return made;
    };
    return element(
      "div",
      "controls",
      control("⇤", "First step", "Home"),
      control("←", "Step back", "ArrowLeft"),
      control("→", "Step forward", "ArrowRight"),
      control("⇥", "Last step", "End"),
      this.slider,
      this.position,
    );
  }

  outcomes() {
    const rows = this.side.rows.map(({ text, walk, is_offending }) => {
      const content = [result(text), is_offending && element("span", "flag", "not allowed")];
      const classes = is_offending ? "row offending" : "row";
      if (walk === null) return element("div", classes, ...content);
      return this.link(classes, [walk], Infinity, ...content);
    });
    return element(
      "section",
      "panel answer",
      element("h3", "", this.side.heading),
      element("div", "outcomes", ...rows),
    );
  }

  /**
   * A button that goes to the step `number` of one of the walks.
   * @param {string} classes
   * @param {number[]} walks
   * @param {number} number
   * @param {...Child} children
   */
  link(classes, walks, number, ...children) {
    const control = button(
      classes,
      () => this.go(walks.includes(this.walk) ? this.walk : walks[0], number),
      ...children,
    );
    this.links.push({ control, walks });
    return control;
  }

  /**
   * Choices on which all the walks agree are passed over.
   * @param {number[]} walks
   * @param {number} first The level of the first choice on which they may differ.
   * @returns {HTMLElement}
   */
  tree(walks, first) {
    let level = first;
    while (split(this.routes, walks, level).length === 1) level += 1;
    const branches = split(this.routes, walks, level).map((way) => {
      const turn = this.routes[way[0]][level];
      const label = turn
        ? [element("span", "quiet", `line ${turn.step.line}, ${turn.choice.kinds.join(", ")}`), code(turn.choice.taken)]
        : [element("span", "quiet", "otherwise")];
      const ending = way.length === 1 && element("span", "leaf", result(this.side.walks[way[0]].outcome));
      const control = this.link("row branch", way, turn?.step.number ?? Infinity, ...label, ending);
      return element("li", "", control, way.length > 1 && this.tree(way, level + 1));
    });
    return element("ul", "tree", ...branches);
  }

  /**
   * The ways that the choice of this step can go, given the choices before it.
   * @param {Step} step
   */
  alternatives(step) {
    const own = this.routes[this.walk];
    const level = own.findIndex((turn) => turn.step === step);
    const agrees = (/** @type {Turn[]} */ route) =>
      route[level]?.step.number === step.number && own.slice(0, level).every(({ key }, at) => key === route[at].key);
    const walks = [...this.routes.keys()].filter((walk) => agrees(this.routes[walk]));
    const options = split(this.routes, walks, level).map((way) => {
      const isTaken = way.includes(this.walk);
      const pick = () => this.go(isTaken ? this.walk : way[0], step.number);
      const option = button("option", pick, code(this.routes[way[0]][level].choice.taken));
      option.ariaPressed = String(isTaken);
      return option;
    });
    return element("div", "options", ...options);
  }

  /** @param {Path} path */
  trail({ state, origin, stops }) {
    const links = stops.map(({ step, line, instruction }) =>
      button("row", () => this.go(this.walk, step), element("span", "quiet", `line ${line}`), code(instruction)),
    );
    return element("div", `path ${state}`, element("h3", "", `The path of the ${state}, ${origin}`), ...links);
  }

  /**
   * Goes to the next step at a line.
   * @param {number} line
   */
  visit(line) {
    const found = [...this.steps.keys()].filter((index) => this.steps[index].line === line);
    if (found.length > 0) this.show(this.walk, found.find((index) => index > this.cursor) ?? found[0]);
  }

  /**
   * @param {number} walk
   * @param {number} number That of a step. If it is not on show, the next that is will do.
   */
  go(walk, number) {
    const index = this.side.walks[walk].steps.findIndex((step) => step.number >= number);
    this.show(walk, index < 0 ? Infinity : index);
  }

  /**
   * @param {string} key
   * @returns {boolean} Whether it means something.
   */
  press(key) {
    const { walk, cursor } = this;
    const count = this.side.walks.length;
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = {
      ArrowLeft: [walk, cursor - 1],
      ArrowRight: [walk, cursor + 1],
      Home: [walk, 0],
      End: [walk, Infinity],
      "[": [(walk + count - 1) % count, cursor],
      "]": [(walk + 1) % count, cursor],
    };
    const move = moves[key];
    if (move) this.show(...move);
    return move !== undefined;
  }

  /**
   * @param {number} index That of a walk.
   * @param {number} cursor
   */
  show(index, cursor) {
    this.walk = index;
    this.cursor = Math.max(0, Math.min(cursor, this.steps.length - 1));
    const [walk, step] = [this.side.walks[index], this.steps[this.cursor]];
    if (!step) return;
    const { stack, objects, output } = stateAfter(walk.steps, this.cursor);
    const registers = [...(stack.at(-1)?.registers.values() ?? [])];
    const isLast = step === walk.steps.at(-1);

    this.listing.mark(walk, step, registers);
    this.slider.max = String(walk.steps.length - 1);
    this.slider.valueAsNumber = this.cursor;
    fill(this.position, `step ${step.number} of ${walk.steps.at(-1)?.number}`);
    for (const { control, walks } of this.links) control.ariaCurrent = String(walks.includes(index));
    fill(
      this.now,
      step.skipped > 0 && element("p", "notice", `${step.skipped} steps are left out here, and so is what they set.`),
      element(
        "div",
        "effect",
        code(step.instruction),
        step.effect !== "" && element("span", "leaf", result(step.effect)),
      ),
      step.choice && this.alternatives(step),
      ...(step.choice?.kinds ?? []).map((kind) => statement("Choice", kind)),
      isLast && walk.rule !== null && statement("UB", walk.rule),
      isLast && walk.path && this.trail(walk.path),
      element(
        "footer",
        "",
        element("span", "", "This execution ends in ", element("span", "outcome", result(walk.outcome))),
        this.side.role === null && element("code", "quiet", `--replay ${walk.witness}`),
      ),
    );
    const calls = stack.slice(-3).map(({ name }) => name);
    fill(
      this.state,
      registers.length > 0 && panel(`Registers of ${calls.join(" › ")}`, registerList(registers, step)),
      objects.length > 0 && panel("Memory", objectList(objects, step)),
      output !== "" && panel("Output", element("pre", "output", output)),
    );
    for (const list of this.state.querySelectorAll(".entries")) {
      const changed = /** @type {HTMLElement | null} */ (list.querySelector(".changed"));
      list.scrollTop = changed ? changed.offsetTop - list.clientHeight / 2 : list.scrollHeight;
    }
  }
}

// The page

/** @param {...string} keys */
function keyboard(...keys) {
  return keys.map((key) => element("kbd", "", key));
}

const players = page.sections.map(({ sides }) => sides.map((side) => new Player(side)));
const sections = page.sections.map(({ title, verdict, reason, summary }, index) =>
  element(
    "article",
    "",
    element(
      "h2",
      "",
      element("code", "", title),
      verdict && element("span", `verdict ${verdict}`, verdict),
      element("span", "reason", reason),
    ),
    summary.length > 0 && element("pre", "summary", summary.join("\n")),
    element("div", "sides", ...players[index].map(({ root }) => root)),
  ),
);
const legend = element(
  "div",
  "legend",
  element("span", "", lane("?"), " undef"),
  element("span", "", lane("p"), " poison"),
  element("span", "keys", ...keyboard("←", "→"), " step"),
  element("span", "keys", ...keyboard("[", "]"), " other choices"),
);

document.title = `${page.title} · mayhap`;
document.body.append(
  element("nav", "", element("h1", "", "mayhap"), Player.active && legend),
  element("main", "", ...sections, page.hidden > 0 && element("p", "notice", `${page.hidden} more are not shown.`)),
);
for (const player of players.flat()) player.show(0, 0);

document.addEventListener("keydown", (event) => {
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
  if (!isShortcut && Player.active?.press(event.key)) event.preventDefault();
});
