// Makes elements. Whatever comes from the data is put in text nodes, never in markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 */
export function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/**
 * @param {string} classes
 * @param {() => void} act
 * @param {...Child} children
 */
export function button(classes, act, ...children) {
  const made = element("button", classes, ...children);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function panel(title, ...children) {
  return element("section", "panel", element("h3", "", title), ...children);
}

export const TOKEN = new RegExp(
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
export function code(text) {
  const tokens = [...text.matchAll(TOKEN)].map((match) => {
    const [kind] = Object.entries(match.groups ?? {}).find(([, part]) => part !== undefined) ?? ["other"];
    return kind === "other" || kind === "word" ? match[0] : element("span", `token-${kind}`, match[0]);
  });
  return element("code", "", ...tokens);
}

/** @param {string} text An outcome, or what came of a step. */
export function result(text) {
  return text.startsWith("ub: ") ? element("code", "ub", text) : code(text);
}

/** @param {string} text With its code between backticks. */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/**
 * Marks a control as the successor of the one with that key, which may have had the focus when it was replaced.
 * @param {string} key
 * @param {HTMLElement} control
 */
export function keyed(key, control) {
  control.dataset.key = key;
  return control;
}

/**
 * Lets `redraw` replace the controls in `root` without the keyboard losing its place.
 * @param {HTMLElement} root
 * @param {() => void} redraw
 */
export function keepingFocus(root, redraw) {
  const focused = document.activeElement;
  const wasInside = root.contains(focused);
  redraw();
  if (!wasInside || !(focused instanceof HTMLElement) || focused.isConnected) return;
  const controls = /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-key]"));
  ([...controls].find(({ dataset }) => dataset.key === focused.dataset.key) ?? root).focus({ preventScroll: true });
}
