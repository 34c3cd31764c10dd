// Tells the node which private texts a phone has had on its screen, so that their senders know.

import { kept } from "../kept.js";
import { post, Refusal } from "../node.js";
import { state, watch } from "../state.js";
import { role } from "../token.js";
import { isPrivate } from "./text.js";

/** The ids that the node has yet to be told. */
const untold = kept("shown", /** @type {string[]} */ ([]));
/** Events keep only the latest texts up to date, so an older one never says that it is shown. */
const marked = new Set();
let busy = false;

/** @param {Message} m */
export const awaitsShowing = (m) => role === "phone" && isPrivate(m) && !m.ours && !m.shown && !marked.has(m.id);

/** @param {Message[]} messages */
export function markShown(messages) {
  for (const { id } of messages) marked.add(id);
  untold.set([...new Set([...untold.get(), ...messages.map((m) => m.id)])]);
}

watch(async () => {
  const ids = untold.get();
  if (busy || state.lost || ids.length === 0) return;
  busy = true;
  const answered = await post("messages/shown", { ids }).then(() => true, (error) => error instanceof Refusal && error.status < 500);
  if (answered) untold.set(untold.get().filter((id) => !ids.includes(id)));
  busy = false;
});
