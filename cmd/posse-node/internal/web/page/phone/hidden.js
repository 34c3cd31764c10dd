// A hidden page gets no fixes. This says so the first time, and after each long gap.

import { canKeepAwake, keepAwake, keepsAwake } from "../awake.js";
import { $, notify } from "../dom.js";
import { duration } from "../format.js";
import { kept } from "../kept.js";
import { change, watch } from "../state.js";
import { role } from "../token.js";
import { obstacle } from "./report.js";

const LONG_S = 60;

const warned = kept("warnedOfHiding", false);
/** @type {number | null} */
let hiddenAt = null;
let gap = 0; // in seconds, until its notice is put away

document.addEventListener("visibilitychange", () => {
  const seconds = (Date.now() - (hiddenAt ?? Infinity)) / 1000;
  if (seconds >= LONG_S) gap = seconds;
  hiddenAt = document.hidden ? Date.now() : null;
});

function dismiss() {
  gap = 0;
  warned.set(true);
  change();
}
$("paused-seen").onclick = dismiss;
$("paused-awake").onclick = () => {
  keepAwake(true);
  dismiss();
};

watch(() => {
  if (role !== "phone") return;
  const text = gap > 0
    ? `Your position was not reported for ${duration(gap)}, while this page was hidden.`
    : !warned.get() && "Your position is sent only while this page is on screen.";
  notify($("paused"), !obstacle() && text);
  $("paused-awake").hidden = !canKeepAwake || keepsAwake();
});
