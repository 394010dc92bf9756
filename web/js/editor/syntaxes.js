// How each kind of text is highlighted and indented.

import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage, indentUnit } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";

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
  yaml: yaml(),
  rhai: [StreamLanguage.define(rhai), indentUnit.of("    ")],
  markdown: StreamLanguage.define({ ...markdown, indent: () => null }),
  text: [],
};
