// How each kind of text is highlighted and indented.

import { yamlLanguage } from "@codemirror/lang-yaml";
import { StreamLanguage, indentOnInput, indentService, indentUnit } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";

// A new line lines up with the field above it, or goes one level deeper if that has no value yet.
// The grammar's own rule needs a text that parses, which one that is being typed seldom is.
const yamlIndent = indentService.of((context, position) => {
  const { from } = context.state.doc.lineAt(position);
  const before = context.state.sliceDoc(from, position);
  const column = before.match(/^ *(?:- +)*/)?.[0].length ?? 0;
  return /^[^#]*:(?: +[|>][+-]?)? *$/.test(before) ? column + 2 : column;
});

const rhai = simpleMode({
  start: [
    { regex: /\/\/.*/, token: "comment" },
    { regex: /(["'`])(?:\\.|(?!\1).)*\1?/, token: "string" },
    { regex: /(?:break|catch|const|continue|do|else|fn|for|if|in|let|loop|return|switch|throw|try|while)\b/, token: "keyword" },
    { regex: /(?:true|false|\d\w*)\b/, token: "number" },
    { regex: /\w+/, token: null },
    { regex: /\{/, indent: true },
    { regex: /\}/, dedent: true },
  ],
  languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/ },
});

// Headings and blocks give a lesson its structure, so nothing else stands out.
const markdown = simpleMode({
  start: [
    { regex: /```.*/, sol: true, token: "comment", next: "block" },
    { regex: /---$/, sol: true, token: "comment" },
    { regex: /#.*/, sol: true, token: "keyword" },
  ],
  block: [
    { regex: /```.*/, sol: true, token: "comment", next: "start" },
    { regex: /.+/, token: "string" },
  ],
});

/** @type {Record<import("./types.js").Settings["syntax"], import("@codemirror/state").Extension>} */
export const SYNTAXES = {
  yaml: [yamlLanguage, yamlIndent],
  rhai: [StreamLanguage.define(rhai), indentUnit.of("    "), indentOnInput()],
  markdown: StreamLanguage.define({ ...markdown, indent: () => null }),
  text: [],
};
