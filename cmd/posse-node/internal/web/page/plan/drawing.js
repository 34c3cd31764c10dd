// Draws a new shape, or changes the outline of one.

import { $, show } from "../dom.js";
import { isolate } from "../format.js";
import { project, unproject } from "../geo.js";
import { camera } from "../map/camera.js";
import { pickedPlace, useCross } from "../map/cross.js";
import { drawDraft, toolFor } from "../map/handles.js";
import { frame, hold, onDraw, useTool } from "../map/map.js";
import { begin } from "../map/placer.js";
import { change, keyOf, state } from "../state.js";
import { Draft } from "./draft.js";
import { editShape } from "./edit.js";

/** @type {Draft | null} */
let draft = null;
onDraw(() => drawDraft(draft));

function changed() {
  $("corner-undo").disabled = !draft?.changed;
  $("corner-remove").disabled = !draft?.corners.length;
  hold();
}

/** @type {(next: Draft, figure?: Figure) => Promise<void>} */
async function draw(next, figure) {
  const begun = await begin({
    hint: figure
      ? `Drag a corner of “${isolate(figure.name)}” to move it, or a + to add one.`
      : `Tap each corner of the ${next.kind}, or type it. Drag one to move it.`,
    parts: figure ? ["corners"] : ["name", "corners"],
    save: () => save(next, figure),
    unsaved: () => next.changed,
    end() {
      draft = state.redrawn = null;
      useTool(null);
      $("placer-at").removeAttribute("form");
    },
  });
  if (!begun) return;
  draft = next;
  $("placer-at").setAttribute("form", "corner"); // Enter in it then adds a corner, and does not save.
  useTool(toolFor(next, changed));
  change({ redrawn: figure?.id ?? null });
  if (figure) frame(figure.corners);
  changed();
}

/** @param {ShapeKind} kind */
export const newShape = (kind) => draw(new Draft(kind, []));

/** @param {Figure} figure */
export const redrawShape = (figure) => draw(new Draft(figure.shape, figure.points.map(([lat, lon]) => ({ lat, lon }))), figure);

/** @type {(draft: Draft, figure?: Figure) => Promise<boolean>} */
async function save({ kind, corners, changed, lacking }, figure) {
  if (lacking) throw new Error(`The ${kind} needs ${lacking} more corner${lacking > 1 ? "s" : ""}.`);
  if (!changed) return true;
  // If someone has deleted the shape meanwhile, what was drawn becomes a new one.
  const name = figure?.name ?? ($("placer-name").value.trim() || { area: "Area", line: "Line" }[kind]);
  const which = state.plan.some(({ id }) => id === figure?.id) ? { id: figure?.id } : { name, new: true };
  const shape = await editShape({ ...which, shape: kind, points: corners.map(({ lat, lon }) => [lat, lon]) });
  change({ selected: keyOf(shape) });
  return true;
}

/** @param {(draft: Draft) => unknown} step */
function act(step) {
  if (!draft) return;
  step(draft);
  show($("placer-fault"), "");
  changed();
}

$("corner").onsubmit = async (event) => {
  event.preventDefault();
  const place = await pickedPlace("Put the corner there");
  if (!place) return;
  act((d) => d.add({ lat: place.lat, lon: place.lon }));
  useCross();
  // The next place that is typed replaces the one that the cross puts in the field.
  requestAnimationFrame(() => document.activeElement === $("placer-at") && $("placer-at").select());
};
$("corner-undo").onclick = () => act((d) => d.undo());
$("corner-remove").onclick = () => act((d) => d.remove());

/** @type {Record<string, (draft: Draft) => unknown>} */
const KEYS = {
  enter: (d) => d.add(unproject(camera)),
  m: (d) => d.move(unproject(camera)),
  delete: (d) => d.remove(),
  backspace: (d) => d.remove(),
  z: (d) => d.undo(),
  n(d) {
    d.chooseNext();
    if (d.chosen >= 0) camera.centre(project(d.corners[d.chosen]));
  },
};

$("surface").addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!draft || !KEYS[key] || event.altKey || (key !== "z" && (event.ctrlKey || event.metaKey))) return;
  event.preventDefault();
  useCross();
  act(KEYS[key]);
});
