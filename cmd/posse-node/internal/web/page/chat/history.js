// The texts in the log: the latest, as many before them as someone has asked
// for, and any new ones that were written before all those.

import { get } from "../node.js";
import { onOperation, state } from "../state.js";
import { PAGE, unread } from "./unread.js";

/** @type {Message[]} In written order, up to the latest. */
let run = [];
let whole = false; // whether the run begins with the first text of all

/** @type {Map<string, Message>} The texts that have been unread since the log was opened. */
const news = new Map();

/** @param {Message} message */
export const isNew = ({ id }) => news.has(id);

/** The new texts that are not in the run, in order of arrival. */
export function strays() {
  const ids = new Set(run.map((m) => m.id));
  return [...news.values()].filter((m) => !ids.has(m.id));
}

/** Brings the run up to date, and returns it. */
export function history() {
  for (const m of unread()) news.set(m.id, m);
  const latest = state.messages;
  const ids = new Set(latest.map((m) => m.id));
  // If more came at once than an event holds, joining the two would hide a hole.
  const joint = run.findIndex((m) => m.id === latest[0]?.id);
  const before = run.slice(0, Math.max(joint, 0)).filter((m) => !ids.has(m.id));
  whole = latest.length < PAGE || (whole && joint >= 0);
  return (run = [...before, ...latest]);
}

export const hasEarlier = () => !whole;

export async function fetchEarlier() {
  const [first] = run;
  /** @type {Message[]} */
  const page = await get(`messages?before=${first.id}&limit=${PAGE}`);
  if (run[0]?.id !== first.id) return;
  run = [...page, ...run];
  whole = page.length < PAGE;
}

/** Lets go of all but the latest texts. Events keep only those up to date. */
export function forget() {
  news.clear();
  [run, whole] = [[], false];
}
onOperation(forget);
