// What the map, the roster and the alarm all say about a person.

import { isolate, length, span } from "./format.js";
import { range } from "./geo.js";
import { aged, me, state } from "./state.js";

const JUST_NOW_S = 10;
const STALE_S = 5 * 60;
const SILENT_S = 10 * 60;
const POOR_M = 100; // as in internal/tracks, which leaves such a fix out of a line

/** @type {<T extends Thing>(thing: T) => thing is T & Place} */
export const isPlaced = (thing) => thing.lat !== null;

/** @type {(thing: Thing) => thing is Person} */
export const isPerson = (thing) => "sos" in thing;

/**
 * Whether it is the node's own member.
 * @param {Person} p
 */
export const isSelf = (p) => p.ours && p.owner === null && !p.reported_by;

/** @param {Person} p */
export const isPhone = (p) => p.owner !== null && !p.reported_by;

/** @param {Person} p */
export const voiceText = (p) => p.reported_by && `by voice, via ${isolate(p.reported_by)}`;

/**
 * What kind of person it is, unless a member.
 * @param {Person} p
 */
export const roleText = (p) => voiceText(p) || (p.owner && `phone, via ${isolate(p.owner)}`);

/**
 * The distance and bearing from whoever has this device, if both places are known.
 * @param {Thing} thing
 */
export function rangeTo(thing) {
  const from = me();
  return from && from !== thing && isPlaced(from) && isPlaced(thing) ? range(from, thing) : "";
}

/**
 * A fix of unknown age is stale: nothing says that it is fresh.
 * @param {Person} p
 */
export const isStale = (p) => aged(p.fix_age_s ?? Infinity) > STALE_S;

/**
 * Silent means ten minutes unheard, or three beacons where those take longer. Nobody waits for one who is away, or for a voice team.
 * @param {Person} p
 */
export function isSilent(p) {
  const limit = Math.max(SILENT_S, 3 * (state.status.radio ?? state.status.ip).interval_s);
  return !isSelf(p) && !p.away && !p.reported_by && p.heard_age_s !== null && aged(p.heard_age_s) > limit;
}

/** @param {Person} p */
export function heardText(p) {
  if (isSelf(p) || p.reported_by) return "";
  if (p.heard_age_s === null) return p.via && (!p.ours || isPlaced(p)) ? "heard, time unknown" : "not heard yet";
  const age = aged(p.heard_age_s);
  return age < JUST_NOW_S ? "heard just now" : `heard ${span(age)} ago`;
}

/** @param {Person} p */
export function fixText(p) {
  if (p.lat === null) return "no fix";
  const noun = p.reported_by ? "report" : "fix";
  if (p.fix_age_s === null) return `${noun} of unknown age`;
  const age = aged(p.fix_age_s);
  return age < JUST_NOW_S ? `${noun} just now` : `${noun} ${span(age)} old`;
}

/**
 * How far off a poor fix may be. It is said wherever the fix is shown.
 * @param {Person} p
 */
export const doubtText = ({ accuracy_m: metres }) => (metres !== null && metres > POOR_M ? `±${length(metres)}` : "");
