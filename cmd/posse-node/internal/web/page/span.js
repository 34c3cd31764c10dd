// The range of time that the map, the log and every export are held to. A reload
// forgets it, so that nobody finds a map with parts missing and no memory of why.

import { $, notify, show } from "./dom.js";
import { clock, count, join } from "./format.js";
import { change, nodeTime, onOperation, state, watch } from "./state.js";

const HOUR_MS = 3_600_000;
const MINUTE_MS = 60_000;
const LASTING = ["start", "base", "hazard"]; // kinds of marker, as in exports

const [choice, from, to] = [$("span-choice"), $("span-from"), $("span-to")];

/** The ends of the range as of now, in milliseconds. An open one is infinite. */
function ends() {
  const { span } = state;
  if (span && "hours" in span) return { from: nodeTime() - span.hours * HOUR_MS, to: Infinity };
  return { from: span?.from ?? -Infinity, to: span?.to ?? Infinity };
}

/** @param {number} ms */
const iso = (ms) => new Date(ms).toISOString();

/**
 * Returns the keys of a query that ask for the chosen range. There are none for all time.
 * @returns {Record<string, string>}
 */
export const spanQuery = () => Object.fromEntries(Object.entries(ends()).flatMap(([key, ms]) => (isFinite(ms) ? [[key, iso(ms)]] : [])));

/** The markers that were set in the range, and those that last. One of unknown time is only in that of all time. */
export function markersInSpan() {
  if (!state.span) return state.markers;
  const { from, to } = ends();
  return state.markers.filter(({ kind, time }) => LASTING.includes(kind ?? "") || (time !== null && from <= Date.parse(time) && Date.parse(time) <= to));
}

/** @param {Span} span */
function words(span) {
  if ("hours" in span) return `the last ${span.hours === 1 ? "hour" : count(span.hours, "hour")}`;
  return join([span.from !== null && `from ${clock(iso(span.from))}`, span.to !== null && `up to ${clock(iso(span.to))}`], " ");
}

/** A field holds local time, to the minute. The range takes in all of its last minute. */
function typedSpan() {
  const span = { from: from.value ? Date.parse(from.value) : null, to: to.value ? Date.parse(to.value) + MINUTE_MS - 1 : null };
  const backwards = (span.from ?? -Infinity) > (span.to ?? Infinity);
  show($("span-fault"), backwards && "“To” is before “From”, so all time is shown.");
  return backwards || (span.from === null && span.to === null) ? null : span;
}

function read() {
  const typed = choice.value === "typed";
  $("span-ends").hidden = !typed;
  return typed ? typedSpan() : choice.value ? { hours: Number(choice.value) } : null;
}

choice.onchange = from.onchange = to.onchange = () => {
  change({ span: read() });
  $("span-ends").scrollIntoView({ block: "nearest" });
};

function clear() {
  choice.value = from.value = to.value = "";
  state.span = read();
}
clear(); // A browser may fill the fields in again after a reload.
onOperation(clear);

$("span-clear").onclick = () => {
  clear();
  change();
};

watch(() => {
  notify($("span"), state.span && `Showing only ${words(state.span)}.`);
});
