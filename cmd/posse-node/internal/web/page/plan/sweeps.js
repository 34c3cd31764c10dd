// What the people of each shape have swept. It is hard work for the node, which is asked only while a shape has people.

import { givePainter } from "../map/picture.js";
import { poll } from "../poll.js";
import { change, state, watch } from "../state.js";

const assigned = () => state.plan.filter((shape) => shape.assigned_ids.length > 0);

/** @param {ArrayBuffer} [json] */
const take = async (json) => change({ shares: await givePainter("sweeps", json) });

// All that sweeps depend on, apart from tracks. It is empty if there can be none.
let subject = "";
/** @type {Shape[]} */
let plan = [];
watch(() => {
  if (plan === state.plan) return;
  plan = state.plan;
  const before = subject;
  subject = assigned().map((shape) => [shape.id, shape.points, shape.assigned_ids, shape.sweep_m]).join();
  if (before && !subject) take();
});

poll("sweeps", {
  subject: () => subject,
  news() {
    const ids = new Set(assigned().flatMap((shape) => shape.assigned_ids));
    return String(state.people.filter(({ id }) => ids.has(id)).map((p) => [p.lat, p.lon]));
  },
  restMs: [3000, 120_000],
  quietMs: 15_000,
  take,
});
