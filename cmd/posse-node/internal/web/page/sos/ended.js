// Calls that have ended: a notice until someone has seen it, and a list that stays.

import { $, fill, list, notify } from "../dom.js";
import { clock, isolate, join, names } from "../format.js";
import { kept } from "../kept.js";
import { change, state, watch } from "../state.js";

// Null until this browser first meets the node. What ended before then is no news.
const seen = kept("seenEndedCalls", /** @type {string[] | null} */ (null));
const seeAll = () => seen.set(state.ended_calls.map((call) => call.id));

$("ended-seen").onclick = () => {
  seeAll();
  change();
};

const drawRows = list($("ended-calls"), {
  template: "ended-row",
  key: (/** @type {EndedCall} */ call) => call.id,
  draw: (row, call) => fill(row, {
    title: `SOS from ${isolate(call.name)}`,
    text: call.text,
    course: join([
      call.time && `raised ${clock(call.time)}`,
      call.answered_by.length ? `answered by ${names(call.answered_by)}` : "no answer seen",
      join(["ended", clock(call.ended_time)], " "),
    ]),
    closing: call.closed_by && join([`Closed by ${isolate(call.closed_by)}`, call.reason && isolate(call.reason)], ": "),
  }),
});

watch(() => {
  if (!seen.get()) seeAll();
  const news = state.ended_calls.filter((call) => !seen.get()?.includes(call.id));
  const whose = news.map(({ name, closed_by: lead }) => isolate(name) + (lead ? ` (closed by ${isolate(lead)})` : ""));
  notify($("ended"), news.length > 0 && `SOS ended: ${[...new Set(whose)].join(", ")}`);

  $("past").hidden = state.ended_calls.length === 0;
  if (state.tab === "crew") drawRows(state.ended_calls.toReversed());
});
