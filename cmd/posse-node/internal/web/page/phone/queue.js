// The fixes that the node does not have yet. They outlive a reload.

import { kept } from "../kept.js";
import { post, Refusal } from "../node.js";

const MAX_FIXES = 1000; // about four hours on foot; past this, the oldest are dropped

const queue = kept("fixes", /** @type {Fix[]} */ ([]));
let busy = false;
/** @type {Error | null} */
let failure = null;

export const waiting = () => queue.get().length;

/** Why the last fix that was sent was not taken, if it was not. */
export const lastFailure = () => failure;

/** @param {Fix} fix */
export const enqueue = (fix) => queue.set([...queue.get(), fix].slice(-MAX_FIXES));

export const discard = () => queue.set([]);

/** Sends the newest first, since that says where the phone is. The rest only fill in its track. */
export async function flush() {
  if (busy) return;
  busy = true;
  for (let fix; (fix = queue.get().at(-1)); ) {
    failure = await post("fix", fix).then(() => null, (error) => error);
    // A fix that the node finds fault with would be refused for ever.
    if (failure && !(failure instanceof Refusal && failure.status === 400)) break;
    const { time } = fix;
    queue.set(queue.get().filter((other) => other.time !== time));
  }
  busy = false;
}
