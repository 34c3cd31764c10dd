// The list of shared markers, and the form for one's kind and note.

import { ask } from "../ask.js";
import { $, fill, label, list, mark } from "../dom.js";
import { clock, isolate, join } from "../format.js";
import { markSelected, select } from "../map/map.js";
import { moveMarker, newMarker } from "../map/placer.js";
import { post, remove } from "../node.js";
import { rangeTo } from "../person.js";
import { coordinates } from "../position.js";
import { markersInSpan } from "../span.js";
import { keyOf, state, watch } from "../state.js";
import { role } from "../token.js";
import { editor } from "./editor.js";
import { kindText, offerKinds } from "./kinds.js";

const [kind, note] = [$("marker-kind"), $("marker-note")];

/** @type {Record<string, (marker: Marker) => unknown>} */
const actions = {
  select,
  move: moveMarker,
  edit: editor($("marker-form"), {
    write(/** @type {Marker} */ marker) {
      fill($("marker-form").children[0], { title: marker.name });
      offerKinds(kind, marker.kind);
      note.value = marker.note ?? "";
    },
    read: () => ({ kind: kind.value, note: note.value }),
    save: (edit) => post("markers", edit),
  }),
  async remove({ id, name }) {
    if (await ask(`Delete “${isolate(name)}” for the whole crew?`, "Delete")) await remove(`markers?${new URLSearchParams({ name: id })}`);
  },
};

const drawRows = list($("markers"), {
  template: "marker-row",
  key: keyOf,
  actions,
  draw(row, /** @type {Marker} */ m) {
    markSelected(row, m);
    mark(row, { fixed: role !== "owner" && m.by_id !== state.status.user.id });
    label(row, "data-kind", m.kind ?? "");
    fill(row, {
      name: m.name,
      kind: kindText(m),
      range: rangeTo(m),
      by: join([`set by ${isolate(m.by)}`, clock(m.time)]),
      note: m.note,
      at: coordinates(m),
    });
  },
});

$("mark").onclick = newMarker;

watch(() => {
  if (state.tab !== "markers") return;
  $("no-markers").hidden = state.markers.length + state.plan.length + state.tracks.length > 0;
  drawRows(markersInSpan());
});
