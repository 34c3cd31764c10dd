// The list of imported tracks.

import { ask, askFor } from "../ask.js";
import { $, fill, list } from "../dom.js";
import { isolate } from "../format.js";
import { markSelected, select } from "../map/map.js";
import { refreshTrails } from "../map/trails.js";
import { post, remove } from "../node.js";
import { rangeTo } from "../person.js";
import { state, watch } from "../state.js";

/** @type {Record<string, (track: Track) => unknown>} */
const actions = {
  select,
  rename: ({ id, name }) => askFor("What is this track called?", "Rename", { text: name }, async (name) => {
    await post("tracks/rename", { id, name });
    await refreshTrails();
  }),
  async remove({ id, name }) {
    if (!(await ask(`Remove the track “${isolate(name)}”?`, "Remove"))) return;
    await remove(`tracks?${new URLSearchParams({ id })}`);
    await refreshTrails();
  },
};

const drawRows = list($("tracks"), {
  template: "track-row",
  key: (track) => track.id,
  actions,
  draw(row, track) {
    markSelected(row, track);
    fill(row, { name: track.name, range: rangeTo(track) });
  },
});

watch(() => state.tab === "markers" && drawRows(state.tracks));
