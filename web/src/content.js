// What `tools/site.js` has put into the page: the course, and where each rule is stated.

/** @import { Content } from "../tools/site.js" */

/** @type {Content} */
export const content = JSON.parse(document.getElementById("content")?.textContent ?? "");

const rules = new Map(Object.entries(content.rules));

/** @param {string} rule */
export function ruleAddress(rule) {
  return rules.get(rule);
}

/**
 * @param {string} address
 * @param {string} classes
 * @param {...(Node | string)} children
 */
export function link(address, classes, ...children) {
  const anchor = Object.assign(document.createElement("a"), { href: address, className: classes });
  anchor.append(...children);
  return anchor;
}

/** @param {string} rule */
export function ruleLink(rule) {
  const address = ruleAddress(rule);
  return address ? link(address, "", rule) : rule;
}

/**
 * The values of each switch. Each but the usual one is a rule, with a name such as `snan=ub`.
 * @param {Record<string, string>} defaults
 */
export function switchValues(defaults) {
  const settings = [...rules.keys()].map((name) => name.split("="));
  const others = (/** @type {string} */ key) => settings.flatMap(([own, ...value]) => (own === key ? value : []));
  return Object.fromEntries(Object.entries(defaults).map(([key, usual]) => [key, [usual, ...others(key)]]));
}
