// Follows the node's events. A stream for each tab would use up the browser's
// connections, so one tab holds the stream and passes it on: the one that was
// last shown, which a phone is the least likely to suspend. Any tab that is told
// nothing opens its own. Many phones lack shared workers, and plain HTTP has no
// locks.

import { PATIENCE_MS, request } from "./node.js";
import { keepToken, token } from "./token.js";

const RETRY_MS = 1000;

/**
 * Gives onState the node's whole state after each event, for ever, and reports
 * each loss of the node.
 * @type {(onState: (state: NodeState) => void, onLoss: (error: unknown) => void) => void}
 */
export function follow(onState, onLoss) {
  /** Tabs send `{rank, state}`, or null when they stop. Of two with a stream, the higher rank keeps it. */
  const tabs = new BroadcastChannel(`events ${token}`);
  /** @type {{rank: number, stop: AbortController} | null} */
  let stream = null;
  let timer = 0;
  let retrying = false;

  /** @type {(ms: number, action: () => void) => void} */
  function next(ms, action) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  const expectMore = () => next(PATIENCE_MS, () => lose(new Error("silence")));

  async function open() {
    if (stream) return;
    const { rank, stop } = (stream = { rank: Date.now() + Math.random(), stop: new AbortController() });
    expectMore();
    try {
      for await (const state of states(stop.signal, expectMore)) {
        tabs.postMessage({ rank, state });
        take(state);
      }
      throw new Error("the node has stopped");
    } catch (error) {
      if (!stop.signal.aborted) lose(error);
    }
  }

  function close() {
    stream?.stop.abort();
    stream = null;
  }

  function leave() {
    if (stream) tabs.postMessage(null);
    close();
  }

  /** @param {unknown} error */
  function lose(error) {
    leave();
    retrying = true;
    next(RETRY_MS, open);
    onLoss(error);
  }

  /** @param {NodeState} state */
  function take(state) {
    retrying = false;
    onState(state);
    keepToken();
  }

  tabs.onmessage = ({ data }) => {
    if (!data) return retrying || open();
    if (stream && stream.rank > data.rank) return;
    close();
    expectMore();
    take(data.state);
  };
  document.addEventListener("visibilitychange", () => document.hidden || open());
  document.addEventListener("freeze", leave);
  addEventListener("pagehide", leave);
  open();
}

/**
 * Yields the state after each event. What an event leaves out is as it was.
 * @param {AbortSignal} signal
 * @param {() => void} alive is called for any part of one
 * @returns {AsyncGenerator<NodeState>}
 */
async function* states(signal, alive) {
  const response = await request("events", { signal });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let state = /** @type {NodeState} */ ({});
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    alive();
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield (state = { ...state, ...JSON.parse(line) });
  }
}
