// Gives each person one of the colours in themes.css.

import { state } from "./state.js";

const COLOURS = 8;

/** @type {Person[]} */
let crew = [];
/** @type {Map<string, number>} */
let colours = new Map();

/**
 * An id chooses its colour, and takes the next if that is in use. So a small crew shares none.
 * @param {string} id
 */
export function colourOf(id) {
  if (crew !== state.people) {
    [crew, colours] = [state.people, new Map()];
    const used = new Set();
    for (const each of crew.map((p) => p.id).sort()) {
      if (used.size === COLOURS) used.clear();
      let colour = [...each].reduce((sum, c) => sum + c.charCodeAt(0), 0) % COLOURS;
      while (used.has(colour)) colour = (colour + 1) % COLOURS;
      used.add(colour);
      colours.set(each, colour);
    }
  }
  return colours.get(id) ?? 0;
}
