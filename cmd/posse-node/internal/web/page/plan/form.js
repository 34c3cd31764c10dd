// The form for a shape's name, people, status, sweep width and note.

import { $, all, fill, list } from "../dom.js";
import { fullName } from "../guests/name.js";
import { roleText } from "../person.js";
import { state } from "../state.js";
import { editShape } from "./edit.js";
import { editor } from "./editor.js";

const FEW = 8; // more people than this get a field to find them by

/** @typedef {{id: string, name: string, role?: Words}} Searcher */

const [name, status, sweep, note, find] = [$("shape-name"), $("shape-status"), $("shape-sweep"), $("shape-note"), $("shape-find")];
const boxes = () => /** @type {HTMLInputElement[]} */ (all("input", $("searchers")));

const drawRows = list($("searchers"), {
  template: "searcher-row",
  key: (/** @type {Searcher} */ searcher) => searcher.id,
  draw: (row, { name, role }) => fill(row, { name, role }),
});

/**
 * Whoever can be given a shape. Those who have it come first, even if they are no longer listed.
 * @param {Shape} shape
 */
function searchersFor({ assigned, assigned_ids: ids }) {
  /** @type {Searcher[]} */
  const each = [
    ...ids.map((id, i) => ({ id, name: assigned[i] })),
    ...state.people.map((p) => ({ id: p.id, name: fullName(p), role: roleText(p) || (p.away && "away") })),
    ...state.tracks.map(({ id, name }) => ({ id, name, role: "imported track" })),
  ];
  return [...new Map(each.map((searcher) => [searcher.id, searcher])).values()];
}

function narrow() {
  for (const row of all("li", $("searchers"))) row.hidden = !row.textContent.toLowerCase().includes(find.value.trim().toLowerCase());
}
find.oninput = narrow;
find.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault()); // It would send the form.

export const openShapeForm = editor($("shape-form"), {
  write(/** @type {Shape} */ shape) {
    fill($("shape-form").children[0], { title: shape.name });
    [name.value, status.value, sweep.value, note.value, find.value] = [shape.name, shape.status, String(shape.sweep_m), shape.note ?? "", ""];
    const searchers = searchersFor(shape);
    drawRows(searchers);
    boxes().forEach((box, i) => Object.assign(box, { value: searchers[i].id, checked: shape.assigned_ids.includes(searchers[i].id) }));
    find.hidden = searchers.length <= FEW;
    narrow();
  },
  read: () => ({
    name: name.value.trim(),
    assigned: boxes().filter((box) => box.checked).map((box) => box.value),
    status: /** @type {Progress} */ (status.value),
    sweep_m: sweep.valueAsNumber,
    note: note.value,
  }),
  save: (edit) => editShape(edit),
});
