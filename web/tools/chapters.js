// Turns the chapters of `semantics/` into HTML, with a link to run each command of each example.

import { readFileSync, readdirSync } from "node:fs";

import MarkdownIt from "markdown-it";
import { split } from "shlex";

import { TOKEN } from "../../src/report/page/elements.js";
import { linkTo } from "../src/link.js";

const FOLDER = new URL("../../semantics/", import.meta.url);
const EXAMPLE = "example.ll";
const { escapeHtml } = new MarkdownIt().utils;

/** @param {string} heading As GitHub makes it. */
function anchor(heading) {
  return heading.toLowerCase().replaceAll(" ", "-").replace(/[^-\w]/g, "");
}

/**
 * Where a link of a chapter leads in the site. The code and the manual are not in it.
 * @param {string} target
 * @param {string} chapter
 */
function siteAddress(target, chapter) {
  if (target.startsWith("https://")) return target;
  if (target.startsWith("../examples/")) return `#/course${target.match(/\/\d\d-[-\w]+/)?.[0] ?? ""}`;
  const [, name = chapter, entry] = target.match(/^(?:([-\w]+)\.md)?(?:#(.*))?$/) ?? [null, null];
  return name && `#/semantics/${name}${entry ? `/${entry}` : ""}`;
}

/** @param {string} code */
function highlighted(code) {
  const lines = code.trimEnd().split("\n");
  const token = (/** @type {RegExpMatchArray} */ match) => {
    const [kind] = Object.entries(match.groups ?? {}).find(([, part]) => part !== undefined) ?? ["other"];
    const text = escapeHtml(match[0]);
    return kind === "other" || kind === "word" ? text : `<span class="token-${kind}">${text}</span>`;
  };
  return lines.map((line) => [...line.matchAll(TOKEN)].map(token).join("")).join("\n");
}

/**
 * @param {string} transcript One command and its output.
 * @param {string} example Its standard input.
 * @param {Record<string, string>} rules
 */
function command(transcript, example, rules) {
  const [, , ...given] = split(transcript.split("\n")[0]);
  const words = given.map((word) => (word === "-" ? EXAMPLE : word));
  const address = linkTo("", { files: [{ name: EXAMPLE, text: example }], words, steps: [], prediction: null });
  const run = given.includes("-") && !given.includes("|") ? `<a class="action run" href="${address}">Run</a>` : "";
  const text = escapeHtml(transcript.trimEnd()).replace(/(?<=\bub: )[-a-z]+/g, (rule) =>
    rule in rules ? `<a href="${rules[rule]}">${rule}</a>` : rule,
  );
  return `<div class="transcript">${run}<pre class="terminal">${text}</pre></div>`;
}

/**
 * @param {string} name
 * @param {string} text
 * @param {Record<string, string>} rules
 */
function render(name, text, rules) {
  const markdown = new MarkdownIt();
  const { rules: renderers } = markdown.renderer;
  let [example, linkTag] = ["", "a"];
  renderers.fence = (tokens, index) => {
    const { info, content } = tokens[index];
    if (info === "console") return content.split(/^(?=\$ )/m).map((one) => command(one, example, rules)).join("");
    if (info === "llvm") example = content;
    return `<pre class="panel">${highlighted(content)}</pre>`;
  };
  // The site's name is its only `h1`.
  const tag = (/** @type {{ tag: string }} */ heading) => `h${Number(heading.tag[1]) + 1}`;
  renderers.heading_open = (tokens, index) => `<${tag(tokens[index])} id="entry-${anchor(tokens[index + 1].content)}">`;
  renderers.heading_close = (tokens, index) => `</${tag(tokens[index])}>`;
  renderers.link_open = (tokens, index) => {
    const target = String(tokens[index].attrGet("href"));
    const address = siteAddress(target, name);
    linkTag = address ? "a" : "span";
    return address ? `<a href="${escapeHtml(address)}">` : `<span title="${escapeHtml(target.replace("../", ""))}">`;
  };
  renderers.link_close = () => `</${linkTag}>`;
  renderers.table_open = () => '<div class="table"><table>';
  renderers.table_close = () => "</table></div>";
  return `<template id="chapter-${name}">${markdown.render(text)}</template>`;
}

/** A template for each chapter, and the address of each rule. */
export function readChapters() {
  const names = readdirSync(FOLDER).filter((file) => file.endsWith(".md")).map((file) => file.slice(0, -3));
  const chapters = names.map((name) => ({ name, text: readFileSync(new URL(`${name}.md`, FOLDER), "utf8") }));
  const entries = chapters.flatMap(({ name, text }) =>
    [...text.matchAll(/^## (\S+)\n+\*\*/gm)].map(([, rule]) => [rule, `#/semantics/${name}/${anchor(rule)}`]),
  );
  /** @type {Record<string, string>} */
  const rules = Object.fromEntries(entries);
  return { rules, templates: chapters.map(({ name, text }) => render(name, text, rules)).join("\n") };
}
