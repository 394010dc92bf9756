// The code editor, which is a script of its own so that it is loaded only when it is first used.

import { CodeEditor } from "../editor/code-editor.js";

/** @type {import("../editor/types.js").EditorLibrary} */
const library = { create: (parent, settings, listener) => new CodeEditor(parent, settings, listener) };

// The loader in files.js listens on the script's own element, so that no global is needed.
document.currentScript?.dispatchEvent(new CustomEvent("exports", { detail: library }));
