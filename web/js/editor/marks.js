// Marks the lines that have errors. A mark moves with its line as the text is edited.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const WRONG = Decoration.line({ class: "is-wrong" });

/** @type {import("@codemirror/state").StateEffectType<number[]>} The lines' numbers, counted from 1. */
export const setMarks = StateEffect.define();

export const marks = StateField.define({
  create: () => Decoration.none,
  update(marked, { changes, effects, newDoc }) {
    const numbers = effects.find((effect) => effect.is(setMarks))?.value;
    if (!numbers) return marked.map(changes);
    const starts = new Set(numbers.map((/** @type {number} */ number) => lineAt(newDoc, number).from));
    return Decoration.set([...starts].map((start) => WRONG.range(Number(start))), true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * Returns the nearest line, since an error may be reported past the end of the text.
 * @param {import("@codemirror/state").Text} doc
 * @param {number} number
 */
export function lineAt(doc, number) {
  return doc.line(Math.max(1, Math.min(number, doc.lines)));
}
