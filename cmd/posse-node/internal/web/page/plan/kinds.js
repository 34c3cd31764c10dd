// The kinds of marker. Any word is one, and these have symbols in map.css.

import { askFor } from "../ask.js";
import { offer } from "../dom.js";

const KINDS = new Map([["start", "Start point"], ["clue", "Clue"], ["hazard", "Hazard"], ["base", "Base"]]);
const OTHER = "another word";

/** @param {Marker} marker */
export const kindText = ({ kind }) => KINDS.get(kind ?? "")?.toLowerCase() ?? kind;

/** @type {(select: HTMLSelectElement, kind: string | null) => void} */
export function offerKinds(select, kind) {
  const kinds = new Map([["", "No kind"], ...KINDS]);
  if (kind && !kinds.has(kind)) kinds.set(kind, kind);
  offer(select, [...kinds, [OTHER, "Other…"]], kind ?? "");
  select.onchange = () => {
    if (select.value !== OTHER) return (kind = select.value);
    select.value = kind ?? "";
    return askFor("What kind of marker is it? Give one word.", "Use it", { text: "" }, async (word) => offerKinds(select, word.trim().toLowerCase()));
  };
}
