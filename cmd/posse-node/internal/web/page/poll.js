// Keeps up with what the node does not send in its events, because it is large or slow.

import { camera } from "./map/camera.js";
import { download } from "./node.js";
import { spanQuery } from "./span.js";
import { state, watch } from "./state.js";

const PATIENCE_MS = 60_000;
const STILL_MS = 300; // An answer is heavy to take in, so none is asked for until the map has been still for this long.
const REST = 20; // times as long as the last answer took

/**
 * Asks a route, in the chosen range of time, now and then. The longer an answer takes,
 * the less often. Returns a function that asks at once.
 * @param {string} route
 * @param {object} how
 * @param {() => unknown} [how.subject] If it changes, the route is asked at once. While it is falsy, not at all.
 * @param {() => string} how.news If it changes, the route is asked as soon as the node has rested.
 * @param {[least: number, most: number]} how.restMs
 * @param {number} how.quietMs is how much longer to wait without news
 * @param {(json: ArrayBuffer) => unknown} how.take
 */
export function poll(route, { subject = () => true, news, restMs: [least, most], quietMs, take }) {
  const question = () => JSON.stringify([state.contacts, state.span, subject()]);
  let asked = { question: "", news: "", restedAt: 0 };

  async function ask() {
    const start = performance.now();
    const mine = (asked = { question: question(), news: news(), restedAt: Infinity });
    try {
      const response = await download(`${route}?${new URLSearchParams(spanQuery())}`, AbortSignal.timeout(PATIENCE_MS));
      const json = await response.arrayBuffer();
      if (asked === mine && mine.question === question()) await take(json);
    } catch {
      // The page already says when it has lost the node. What it has stays.
    }
    mine.restedAt = start + Math.min(Math.max(REST * (performance.now() - start), least), most);
  }

  function isDue() {
    const now = performance.now();
    return now > camera.movedAt + STILL_MS && now > asked.restedAt + (asked.news === news() ? quietMs : 0);
  }

  watch(() => {
    if (!subject()) asked.question = "";
    else if (!document.hidden && (asked.question !== question() || isDue())) ask();
  });
  return ask;
}
