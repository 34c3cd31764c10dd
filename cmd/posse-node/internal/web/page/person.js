// What the map, the roster and the alarm all say about a person.

import { duration, isolate, length } from "./format.js";
import { range, roughRange } from "./geo.js";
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
export const isPhone = (p) => p.owner !== null && !p.reported_by && !p.guest;

/** @param {Person} p */
export const voiceText = (p) => p.reported_by && `by voice, via ${isolate(p.reported_by)}`;

/**
 * What kind of person it is, unless a member or a guest.
 * @param {Person} p
 */
export const roleText = (p) => voiceText(p) || (!p.guest && p.owner && `phone, via ${isolate(p.owner)}`);

/**
 * Whether it is a guest's position whose network does not say when it was measured.
 * @param {Person} p
 */
export const isUndated = (p) => p.guest !== null && p.lat !== null && p.fix_time === null;

/**
 * How far off a guest's position may be. Some networks blur it by kilometres.
 * @param {Thing} thing
 */
export const blurM = (thing) => (isPerson(thing) && thing.guest && thing.accuracy_m) || 0;

/**
 * The distance and bearing from whoever has this device, if both places are known.
 * @param {Thing} thing
 */
export function rangeTo(thing) {
  const from = me();
  if (!from || from === thing || !isPlaced(from) || !isPlaced(thing)) return "";
  return blurM(thing) > POOR_M ? roughRange(from, thing, blurM(thing)) : range(from, thing);
}

/**
 * A fix of unknown age is stale: nothing says that it is fresh.
 * @param {Person} p
 */
export const isStale = (p) => aged((isUndated(p) ? p.heard_age_s : p.fix_age_s) ?? Infinity) > STALE_S;

/**
 * Silent means ten minutes unheard, or three beacons where those take longer. Nobody waits for one who is away, a voice team or a guest.
 * @param {Person} p
 */
export function isSilent(p) {
  const limit = Math.max(SILENT_S, 3 * (state.status.radio ?? state.status.ip).interval_s);
  return !isSelf(p) && !p.away && !p.reported_by && !p.guest && p.heard_age_s !== null && aged(p.heard_age_s) > limit;
}

/** @param {number} seconds one of the node's ages */
const ago = (seconds) => (aged(seconds) < JUST_NOW_S ? "just now" : `${duration(aged(seconds))} ago`);

/** @param {Person} p */
export function heardText(p) {
  if (isSelf(p) || p.reported_by || isUndated(p) || (p.guest && p.heard_age_s === null)) return "";
  if (p.heard_age_s === null) return p.via && (!p.ours || isPlaced(p)) ? "heard, time unknown" : "not heard yet";
  return `heard ${ago(p.heard_age_s)}`;
}

/** @param {Person} p */
export function fixText(p) {
  if (p.lat === null) return "no fix";
  if (isUndated(p)) return p.heard_age_s === null ? "reported, time unknown" : `reported ${ago(p.heard_age_s)}`;
  const noun = p.reported_by ? "report" : "fix";
  if (p.fix_age_s === null) return `${noun} of unknown age`;
  const age = aged(p.fix_age_s);
  return age < JUST_NOW_S ? `${noun} just now` : `${noun} ${duration(age)} old`;
}

/**
 * How far off a poor fix may be. It is said wherever the fix is shown.
 * @param {Person} p
 */
export const doubtText = ({ accuracy_m: metres }) => (metres !== null && metres > POOR_M ? `±${length(metres)}` : "");
