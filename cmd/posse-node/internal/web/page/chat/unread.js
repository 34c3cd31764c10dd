// Which texts nobody has seen in this browser. That goes by the order in which
// they reached the node, so no author's clock can hide one.

import { kept } from "../kept.js";
import { get } from "../node.js";
import { change, onOperation, state, watch } from "../state.js";

export const PAGE = 200; // how many texts an event holds, and how many are asked for at once
const START = { seq: 0, id: "" };
const MAX_READ = 2000; // past this, the oldest are known to be read only by the bookmark

/** The ids of the texts that were read last. */
const read = kept("read", /** @type {string[]} */ ([]));

/**
 * A text up to which all are read. A node that was restored from a backup gives
 * its numbers to other texts, which the id shows.
 */
const bookmark = kept("bookmark", /** @type {{seq: number, id: string} | null} */ (null));

/** @type {Message[]} The texts that came after the bookmark, in order of arrival. */
let arrivals = [];
let fetched = { contact: 0, last: 0, seq: 0 }; // for which contact and last_seq, and how far
let busy = false;

/** @type {(seq: number, limit: number) => Promise<Message[]>} */
const after = (seq, limit) => get(`messages?after=${seq}&limit=${limit}`);

/** Finds the bookmark's place on this node. A browser that is new here begins at the latest texts. */
async function findBookmark() {
  const mark = bookmark.get();
  if (mark) return mark.seq > 0 && (await after(mark.seq - 1, 1))[0]?.id === mark.id ? mark : START;
  if (state.messages.length < PAGE) return START;
  const { seq, id } = state.messages.reduce((a, b) => (a.seq < b.seq ? a : b));
  return { seq, id };
}

async function catchUp() {
  const { contacts: contact, last_seq: last } = state;
  if (contact !== fetched.contact || last < fetched.last) {
    const mark = await findBookmark();
    bookmark.set(mark);
    [arrivals, fetched] = [[], { contact, last: -1, seq: mark.seq }];
  }
  while (fetched.seq < last) {
    const page = await after(fetched.seq, PAGE);
    arrivals.push(...page);
    fetched.seq = page.at(-1)?.seq ?? last;
  }
  fetched.last = last;
}

onOperation(() => (arrivals = []));

watch(() => {
  if (busy || state.lost || (fetched.contact === state.contacts && fetched.last === state.last_seq)) return;
  busy = true;
  // After a failure the next drawing tries again.
  catchUp().then(() => change(), () => {}).finally(() => (busy = false));
});

/** The unread texts, in order of arrival. */
export function unread() {
  const seen = new Set(read.get());
  const through = bookmark.get()?.seq ?? 0;
  // An event may bring a text before it is fetched.
  const ahead = fetched.contact === state.contacts ? state.messages.filter((m) => m.seq > fetched.seq) : [];
  return [...arrivals, ...ahead.sort((a, b) => a.seq - b.seq)].filter((m) => !m.ours && m.seq > through && !seen.has(m.id));
}

/** @param {Message[]} messages */
export function markRead(messages) {
  read.set([...read.get(), ...messages.map((m) => m.id)]);
  const next = unread()[0]?.seq ?? Infinity;
  const last = arrivals.findLast((m) => m.seq < next);
  if (last && last.seq > (bookmark.get()?.seq ?? 0)) bookmark.set({ seq: last.seq, id: last.id });
  arrivals = arrivals.filter((m) => m.seq >= next);
  read.set(read.get().slice(-MAX_READ));
}
