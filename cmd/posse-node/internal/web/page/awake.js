// Keeps the screen on, for whoever asks.

import { $, label, reasonOf, show } from "./dom.js";
import { kept } from "./kept.js";
import { change, state, watch } from "./state.js";

const wanted = kept("awake", false);
/** @type {Promise<WakeLockSentinel | void> | null} */
let lock = null;
let fault = "";

export const canKeepAwake = "wakeLock" in navigator;
export const keepsAwake = wanted.get;

/** @param {boolean} on */
export function keepAwake(on) {
  wanted.set(on);
  change();
}

async function acquire() {
  try {
    const held = await navigator.wakeLock.request("screen");
    held.onrelease = () => (lock = null); // A low battery can end it. Asking again then gives the reason.
    return held;
  } catch (error) {
    fault = `The browser will not keep the screen on: ${reasonOf(error)}`;
  }
}

function release() {
  lock?.then((held) => held && Object.assign(held, { onrelease: null }).release());
  [lock, fault] = [null, ""];
}

$("awake").onclick = () => keepAwake(!keepsAwake());

// A browser takes the lock from a hidden page, which must ask again when it is shown.
document.addEventListener("visibilitychange", release);

watch(() => {
  if (canKeepAwake && keepsAwake() && !state.refused && !document.hidden) lock ??= acquire();
  else release();
  $("awake").hidden = !canKeepAwake;
  label($("awake"), "aria-pressed", keepsAwake());
  show($("awake-fault"), fault);
  $("awake-none").hidden = canKeepAwake;
});
