// Where everyone has been.

import { poll } from "../poll.js";
import { change, onOperation, state } from "../state.js";
import { givePainter } from "./picture.js";

export const refreshTrails = poll("trails", {
  news: () => String(state.people.map((p) => [p.lat, p.lon])),
  restMs: [0, 30_000],
  quietMs: 4000, // Tracks also fill in while nobody moves.
  take: async (json) => change({ tracks: await givePainter("trails", json) }),
});

onOperation(async () => {
  state.tracks = [];
  change({ tracks: await givePainter("trails") });
});
