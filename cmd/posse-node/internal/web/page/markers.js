// The list of shared markers.

import { $, ask, fill, label, list, mark } from "./dom.js";
import { clock, coordinates, join } from "./format.js";
import { range } from "./geo.js";
import { select } from "./map/map.js";
import { placeMarker } from "./map/placer.js";
import { request } from "./node.js";
import { keyOf, me, state, watch } from "./state.js";

async function remove({ name }) {
  if (await ask(`Delete “${name}” for the whole crew?`, "Delete")) {
    await request("DELETE", `markers?${new URLSearchParams({ name })}`);
  }
}

const drawRows = list($("markers"), {
  template: "marker-row",
  key: keyOf,
  actions: { select, move: placeMarker, remove },
  draw(row, m) {
    const selected = state.selected === keyOf(m);
    mark(row, { selected });
    label(row.firstElementChild, "aria-expanded", selected);
    fill(row, { name: m.name, range: range(me(), m), by: join([`set by ${m.by}`, clock(m.time)]), at: coordinates(m) });
  },
});

$("mark").onclick = () => placeMarker();

watch(() => {
  if (state.tab !== "markers") return;
  $("no-markers").hidden = state.markers.length > 0;
  drawRows(state.markers);
});
