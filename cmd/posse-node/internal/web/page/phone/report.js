// Reports a phone's position to its node, and says why whenever it does not.

import { $, notify } from "../dom.js";
import { join } from "../format.js";
import { metresBetween } from "../geo.js";
import { Refusal } from "../node.js";
import { aged, change, me, state, watch } from "../state.js";
import { role } from "../token.js";
import { locate, located, stopLocating } from "./locator.js";
import { discard, enqueue, flush, lastFailure, waiting } from "./queue.js";

// Each fix is a write to the node's disk, so a phone that has not moved reports less often.
const MOVED_M = 20;
const MOVING_MS = 5000;
const STILL_MS = 30_000;
const NO_FIX_MS = 120_000;

/** @type {{fix: Fix, at: number} | null} */
let queued = null;

/** @param {Fix} fix */
function isDue(fix) {
  if (!queued) return true;
  const pause = metresBetween(queued.fix, fix) < MOVED_M ? STILL_MS : MOVING_MS;
  return fix !== queued.fix && Math.abs(Date.now() - queued.at) >= pause;
}

/**
 * Out of the node's reach, the phone's own pin and its distances still follow it.
 * @param {Fix} fix
 */
function moveSelf({ lat, lon, time, accuracy_m }) {
  const self = me();
  const fix = { lat, lon, accuracy_m, fix_age_s: (Date.now() - Date.parse(time)) / 1000 - aged(0) };
  state.people = state.people.map((p) => (p === self ? { ...p, ...fix } : p));
}

/** Why the crew is not getting this phone's position. It is empty if they are. */
export function obstacle() {
  const [failure, n] = [lastFailure(), waiting()];
  if (!isSecureContext) return "A browser gives none over plain HTTP. The node must run with --https.";
  if (located.denied) return "Location is refused. Allow it for this site, in the browser's settings.";
  if (failure instanceof Refusal && !state.lost) return `The node did not take it: ${failure.message}`;
  if (failure || state.lost) return join(["The node is out of reach.", n > 0 && `${n} ${n === 1 ? "fix is" : "fixes are"} waiting.`], " ");
  if (Date.now() - located.at > NO_FIX_MS) return "There is no fix. Allow location if the browser asks, and find open sky.";
  return "";
}

function report() {
  if (isSecureContext) locate();
  const { fix } = located;
  if (fix && isDue(fix)) {
    queued = { fix, at: Date.now() };
    enqueue(fix);
  }
  if (!state.lost) flush();
  else if (fix) moveSelf(fix);
}

function stop() {
  stopLocating();
  if (waiting() > 0) discard();
}

$("locate").onclick = () => {
  located.denied = false;
  change();
};

watch(() => {
  if (role !== "phone") return;
  if (state.refused) return stop();
  report();
  notify($("unreported"), obstacle());
  $("locate").hidden = !located.denied;
});
