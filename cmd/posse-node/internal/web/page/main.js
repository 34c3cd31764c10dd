// Starts the views, and feeds them from the node.

import "./alarm.js";
import "./chat.js";
import "./crew.js";
import "./files.js";
import "./links.js";
import "./markers.js";
import "./sos.js";
import "./tabs.js";
import { $, show } from "./dom.js";
import { span } from "./format.js";
import { follow } from "./node.js";
import { change, hear, silence, state, watch } from "./state.js";

watch(() => {
  show($("name"), state.status.name);
  show($("lost"), state.lost && `Lost the node. What you see is ${span(silence())} old, and no SOS can reach this page. Trying again…`);
  show($("unsaved"), state.status.store_error && `The node cannot save: ${state.status.store_error}`);
  document.body.classList.toggle("lost", state.lost);
});

follow(
  (event) => {
    $("locked").hidden = true;
    hear(event);
  },
  (error) => {
    $("locked").hidden = error.status !== 401;
    if (!state.status) show($("lost"), "Cannot reach the node. Trying again…");
    change({ lost: true });
  },
);
