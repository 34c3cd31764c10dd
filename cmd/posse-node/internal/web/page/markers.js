// The list of shared markers.

import { ask } from "./ask.js";
import { $, fill, list } from "./dom.js";
import { clock, coordinates, isolate, join } from "./format.js";
import { range } from "./geo.js";
import { markSelected, select } from "./map/map.js";
import { placeMarker } from "./map/placer.js";
import { remove } from "./node.js";
import { keyOf, me, state, watch } from "./state.js";

/** @type {Record<string, (marker: Marker) => unknown>} */
const actions = {
  select,
  move: placeMarker,
  async remove({ name }) {
    if (await ask(`Delete “${isolate(name)}” for the whole crew?`, "Delete")) await remove(`markers?${new URLSearchParams({ name })}`);
  },
};

const drawRows = list($("markers"), {
  template: "marker-row",
  key: keyOf,
  actions,
  draw(row, /** @type {Marker} */ m) {
    markSelected(row, m);
    fill(row, { name: m.name, range: range(me(), m), by: join([`set by ${isolate(m.by)}`, clock(m.time)]), at: coordinates(m) });
  },
});

$("mark").onclick = () => placeMarker();

watch(() => {
  if (state.tab !== "markers") return;
  $("no-markers").hidden = state.markers.length + state.tracks.length > 0;
  drawRows(state.markers);
});
