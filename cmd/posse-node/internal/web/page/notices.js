// What is wrong with the node, above every view.

import { $, fill, notify, show } from "./dom.js";
import { duration, isolateWithin, join } from "./format.js";
import { waitingCallers } from "./guests/heard.js";
import { fullName } from "./guests/name.js";
import { kept } from "./kept.js";
import { change, silence, state, watch } from "./state.js";

// A warning that has been put away is still on the Node panel.
const dismissed = kept("dismissedWarnings", /** @type {string[]} */ ([]));

$("warnings-seen").onclick = () => {
  dismissed.set(state.status.warnings);
  change();
};

/**
 * A waiting guest's call has a notice of its own.
 * @param {string} warning
 */
const isOfCaller = (warning) => waitingCallers().some((guest) => warning.startsWith(fullName(guest)));

watch(() => {
  const { store_error: fault, needs_invite: cutOff, warnings } = state.status;
  show($("lost"), state.lost && `Lost the node. What you see is ${duration(silence())} old, and no SOS can reach this page. Trying again…`);
  document.body.classList.toggle("lost", state.lost);

  $("unsaved").hidden = !fault;

  $("cut-off").hidden = !cutOff;
  fill($("cut-off"), { text: cutOff && isolateWithin(warnings[0] ?? "") });

  const fresh = warnings.slice(Number(cutOff)).filter((warning) => !dismissed.get().includes(warning) && !isOfCaller(warning));
  notify($("warnings"), isolateWithin(join([fresh[0], fresh.length > 1 && `${fresh.length - 1} more under Node.`], " ")));
});
