// What the page knows. Every view draws itself from this, and from nothing else.

import { role } from "./token.js";

/**
 * @typedef {object} PageState
 * @property {Track[]} tracks the imported ones
 * @property {Taken["sweeps"]} shares of each area, by its id, that is swept
 * @property {Span | null} span the range of time that is shown, or null for all
 * @property {string | null} redrawn the id of the shape whose outline is being changed
 * @property {boolean} lost
 * @property {boolean} refused whether the node is lost because it does not know the token
 * @property {number} contacts how many times the node has been found, or has begun an operation
 * @property {string} tab
 * @property {string | null} selected the key of a thing
 * @property {string | undefined} holder the id of whoever has the owner's device
 */

/** @type {NodeState & PageState} */
export const state = {
  status: /** @type {never} */ (null), // No view is drawn until the node has told it.
  people: [],
  markers: [],
  plan: [],
  messages: [],
  last_seq: 0,
  ended_calls: [],
  crew: [],
  operations: [],

  tracks: [],
  shares: new Map(),
  span: null,
  redrawn: null,
  lost: false,
  refused: false,
  contacts: 0,
  tab: "crew",
  selected: null,
  holder: localStorage.holder,
};

export const hasHeard = () => state.contacts > 0;

/** @type {(() => void)[]} */
const views = [];
let elapsed = 0; // the silence, as of this drawing

/**
 * Calls draw after each change, and once a second so that ages tick.
 * @param {() => void} draw
 */
export const watch = (draw) => views.push(draw);

/** @param {Partial<typeof state>} [fields] */
export function change(fields) {
  Object.assign(state, fields);
  if (!hasHeard()) return;
  elapsed = silence();
  for (const draw of views) {
    try {
      draw();
    } catch (error) {
      reportError(error); // A fault in one view must not keep the alarm from sounding.
    }
  }
}
setInterval(change, 1000);

let told = { steady: 0, wall: 0 };

/** @type {(() => void)[]} */
const resets = [];

/**
 * Calls reset when the operation changes, before anything is drawn, to drop what a view keeps of the last.
 * @param {() => void} reset
 */
export const onOperation = (reset) => resets.push(reset);

/** @param {NodeState} fromNode */
export function hear(fromNode) {
  told = { steady: performance.now(), wall: Date.now() };
  const begun = hasHeard() && fromNode.status.operation !== state.status.operation;
  Object.assign(state, fromNode, { lost: false, refused: false, contacts: state.contacts + Number(begun || state.lost || !hasHeard()) });
  if (begun) for (const reset of resets) reset();
  change();
}

/**
 * Seconds since the node last spoke. The steady clock stops while a phone
 * sleeps and the wall clock can be set back, so the longer count is taken.
 */
export const silence = () => Math.max(performance.now() - told.steady, Date.now() - told.wall) / 1000;

/**
 * Brings one of the node's ages up to now.
 * @param {number} seconds
 */
export const aged = (seconds) => seconds + elapsed;

/** The time by the node's clock, in milliseconds. */
export const nodeTime = () => Date.parse(state.status.clock.date ?? state.status.clock.machine) + elapsed * 1000;

/**
 * The age of one of the node's own times.
 * @param {string} time
 */
export const since = (time) => (nodeTime() - Date.parse(time)) / 1000;

/**
 * Whether the owner's device can be with a person: the node's member, or one of its trackers.
 * @param {Person} p
 */
export const canHold = (p) => p.ours && !p.reported_by && !p.guest;

/** Whoever has this device. The owner may say that it is one of the node's trackers. A watcher is nobody. */
export function me() {
  const holder = role === "owner" && state.people.find((p) => canHold(p) && p.id === state.holder);
  return holder || state.people.find((p) => p.id === state.status.user.id);
}

export const weLead = () => state.crew.some((m) => m.ours && m.lead);

/** @param {Thing | Shape} thing */
export const keyOf = (thing) => ("shape" in thing ? `shape ${thing.id}` : "by" in thing ? `marker ${thing.id}` : thing.id);
