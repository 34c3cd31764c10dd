// The current operation, and the past ones.

import { askGravely } from "../ask.js";
import { $, fill, list, show, toast } from "../dom.js";
import { isolate, join } from "../format.js";
import { request } from "../node.js";
import { saveExport } from "../save.js";
import { onOperation, state, watch, weLead } from "../state.js";
import { role } from "../token.js";
import { readArchive } from "./archive.js";
import { beginOperation } from "./handover.js";

/** @type {Record<string, (operation: Operation) => unknown>} */
const actions = {
  read: readArchive,
  gpx: ({ name }) => saveExport("gpx", name),
  geojson: ({ name }) => saveExport("geojson", name),
  csv: ({ name }) => saveExport("csv", name),
  kml: ({ name }) => saveExport("kml", name),
  caltopo: ({ name }) => saveExport("caltopo", name),
  async forget({ name }) {
    const question = `Delete the texts, tracks and markers of “${isolate(name)}” from this node? They cannot be got back.`;
    // It has no time limit: a long operation takes a while to delete, and leaving would stop that half way.
    if (await askGravely(question, "Forget")) await request(`operations?${new URLSearchParams({ name })}`, { method: "DELETE" });
  },
};

const drawRows = list($("operations"), {
  template: "operation-row",
  key: (operation) => operation.name,
  actions,
  draw: (row, { name }) => fill(row, { name }),
});

$("new-operation").onclick = beginOperation;

onOperation(() => {
  const past = role === "owner" && "The last operation's chat and tracks are under Manage.";
  toast(join([`“${isolate(state.status.operation)}” has begun.`, past], " "));
});

watch(() => {
  for (const id of ["operation", "current-operation"]) show($(id), state.status.operation);
  $("operation").hidden = state.status.operation === "first"; // Nobody chose that name.
  if (state.tab !== "manage") return;
  $("lead-actions").hidden = !weLead();
  const past = state.operations.filter((operation) => !operation.current);
  $("past-heading").hidden = past.length === 0;
  drawRows(past.reverse());
});
