// What the map, the roster and the alarm all say about a person.

import { span } from "./format.js";
import { aged, state } from "./state.js";

const JUST_NOW_S = 10;
const STALE_S = 5 * 60;
const SILENT_S = 10 * 60;

export const isPlaced = (p) => p.lat !== null;
export const isSelf = (p) => p.ours && p.owner === null;

/** A fix of unknown age is stale: nothing says that it is fresh. */
export const isStale = (p) => (aged(p.fix_age_s) ?? Infinity) > STALE_S;

/** Silent means ten minutes unheard, or three beacons where those take longer. */
export function isSilent(p) {
  const limit = Math.max(SILENT_S, 3 * (state.status.radio ?? state.status.ip).interval_s);
  return !isSelf(p) && aged(p.heard_age_s) > limit;
}

export function heardText(p) {
  if (isSelf(p)) return "";
  const age = aged(p.heard_age_s);
  if (age === null) return p.via ? "heard, time unknown" : "not heard yet";
  return age < JUST_NOW_S ? "heard just now" : `heard ${span(age)} ago`;
}

export function fixText(p) {
  if (!isPlaced(p)) return "no fix";
  const age = aged(p.fix_age_s);
  if (age === null) return "fix of unknown age";
  return age < JUST_NOW_S ? "fix just now" : `fix ${span(age)} old`;
}
