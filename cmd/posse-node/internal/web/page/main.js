// Starts the views, and feeds them from the node.

import "./alarm.js";
import "./chat/log.js";
import "./crew.js";
import "./ended.js";
import "./files.js";
import "./links.js";
import "./markers.js";
import "./members.js";
import "./notices.js";
import "./operations.js";
import "./plan/assigned.js";
import "./plan/shapes.js";
import "./plan/sweeps.js";
import "./record.js";
import "./sos.js";
import "./tabs.js";
import "./taps.js";
import "./tracks.js";
import { $, show } from "./dom.js";
import { follow } from "./events.js";
import { Refusal } from "./node.js";
import { change, hasHeard, hear, state, watch } from "./state.js";

watch(() => show($("name"), state.status.name));

follow(
  (told) => {
    $("locked").hidden = true;
    hear(told);
  },
  (error) => {
    $("locked").hidden = !(error instanceof Refusal && error.status === 401);
    if (!hasHeard()) show($("lost"), "Cannot reach the node. Trying again…");
    change({ lost: true });
  },
);
