// The lists of areas and lines: ours, and the rest.

import { ask } from "../ask.js";
import { $, all, fill, label, list, mark } from "../dom.js";
import { clock, isolate, join, length, names } from "../format.js";
import { markSelected, select } from "../map/map.js";
import { remove } from "../node.js";
import { printSheet } from "../sheet/sheet.js";
import { keyOf, state, watch } from "../state.js";
import { role } from "../token.js";
import { newShape, redrawShape } from "./drawing.js";
import { editShape } from "./edit.js";
import { openShapeForm } from "./form.js";
import { figures, isMine, shareText, sizeText, wayText } from "./shape.js";

/** @type {(status: Progress) => (shape: Shape) => unknown} */
const setStatus = (status) => (shape) => shape.status === status || editShape({ id: shape.id, status });

/** @type {Record<string, (figure: Figure) => unknown>} */
const actions = {
  select,
  planned: setStatus("planned"),
  searching: setStatus("searching"),
  done: setStatus("done"),
  edit: openShapeForm,
  redraw: redrawShape,
  print: printSheet,
  async remove({ id, name }) {
    if (await ask(`Delete “${isolate(name)}” for the whole crew?`, "Delete")) await remove(`plan?${new URLSearchParams({ name: id })}`);
  },
};

/** @type {(row: HTMLElement, figure: Figure) => void} */
function draw(row, figure) {
  const { assigned, status } = figure;
  const [share, width] = [shareText(figure), length(figure.sweep_m)];
  markSelected(row, figure);
  mark(row, { line: figure.shape === "line", fixed: role !== "owner" && !figure.ours });
  label(row, "data-status", status);
  for (const step of all(".steps button", row)) label(step, "aria-pressed", step.dataset.act === status);
  fill(row, {
    name: figure.name,
    flag: isMine(figure) && "yours",
    status,
    people: assigned.length > 0 ? names(assigned) : "not assigned",
    share: share && `${share} at ${width}`,
    way: (isMine(figure) || state.selected === keyOf(figure)) && wayText(figure),
    note: figure.note,
    detail: join([sizeText(figure), `changed by ${isolate(figure.by)}`, clock(figure.time)]),
    caveat: assigned.length > 0 && `Strips assume a sweep width of ${width}. A painted strip is not proof that nothing is there.`,
  });
}

const [drawOurs, drawRest] = ["our-shapes", "shapes"].map((id) => list($(id), { template: "shape-row", key: (figure) => figure.id, actions, draw }));

$("new-area").onclick = () => newShape("area");
$("new-line").onclick = () => newShape("line");

watch(() => {
  if (state.tab !== "markers") return;
  drawOurs(figures().filter((figure) => figure.ours).sort((a, b) => Number(isMine(b)) - Number(isMine(a))));
  drawRest(figures().filter((figure) => !figure.ours));
});
