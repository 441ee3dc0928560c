// Text as a terminal would show it.

import Anser from "anser";

import { element } from "../../src/report/page/elements.js";
import { ruleLink } from "./content.js";

const RULE = /(?<=\bub: |mayhap explain |error\[)([a-z][-a-z=]*)/;

/** @param {string} text With its colours. Each rule that it names becomes a link. */
export function terminal(text) {
  const parts = Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(({ content, fg, decorations }) => {
    const pieces = content.split(RULE).map((piece, index) => (index % 2 ? ruleLink(piece) : piece));
    const classes = [fg?.replace("bright-", ""), ...decorations.map((decoration) => `ansi-${decoration}`)];
    return element("span", classes.filter(Boolean).join(" "), ...pieces);
  });
  const root = element("pre", "terminal");
  for (const part of parts) root.append(part);
  return root;
}
