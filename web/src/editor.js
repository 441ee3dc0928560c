// One pane of IR.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { Tag } from "@lezer/highlight";

import { TOKEN, button, element, fill, prose } from "../../src/report/page/elements.js";

/** @typedef {{ from: number, to: number, message: string }} Fault */

const KINDS = ["comment", "name", "string", "label", "type", "poison", "undef", "number"];
const tags = Object.fromEntries(KINDS.map((kind) => [`ir-${kind}`, Tag.define()]));
const token = new RegExp(TOKEN.source, "su");

/** It has the tokens and the colours of the stepper. */
const language = StreamLanguage.define({
  token(stream) {
    const { groups } = /** @type {RegExpMatchArray} */ (stream.match(token));
    const kind = KINDS.find((own) => groups?.[own] !== undefined);
    return kind ? `ir-${kind}` : null;
  },
  tokenTable: tags,
  languageData: { commentTokens: { line: ";" } },
});
const colours = HighlightStyle.define(KINDS.map((kind) => ({ tag: tags[`ir-${kind}`], class: `token-${kind}` })));

export class Editor {
  /**
   * @param {string} name
   * @param {string} text
   * @param {(text: string) => void} changed
   */
  constructor(name, text, changed) {
    const extensions = [
      [lineNumbers(), lintGutter(), highlightActiveLine(), highlightSpecialChars(), EditorView.lineWrapping],
      [language, syntaxHighlighting(colours), bracketMatching()],
      [history(), keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap])],
      EditorView.contentAttributes.of({ "aria-label": `The text of ${name}` }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
    ];
    this.view = new EditorView({ doc: text, extensions });
    this.fault = element("div", "");
    this.header = element("header", "", element("code", "", name));
    this.root = element("section", "panel pane", this.header, this.view.dom, this.fault);
  }

  /** @param {string} text It can be undone like any edit. */
  replace(text) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  /** @param {Fault[]} faults The first is also written out, as a finger cannot hover. */
  mark(faults) {
    const { state } = this.view;
    const inside = (/** @type {number} */ position) => Math.min(position, state.doc.length);
    const marks = faults.map(({ from, to, message }) => ({ from: inside(from), to: inside(to), message }));
    this.view.dispatch(setDiagnostics(state, marks.map((mark) => ({ ...mark, severity: "error" }))));
    const [first] = marks;
    const visit = () => {
      this.view.dispatch({ selection: { anchor: first.from }, scrollIntoView: true });
      this.view.focus();
    };
    const line = first && `Line ${state.doc.lineAt(first.from).number}: `;
    fill(this.fault, first && button("first-fault", visit, line, ...prose(first.message)));
  }
}
