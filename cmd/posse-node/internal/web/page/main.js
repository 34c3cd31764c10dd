// Starts the views, and feeds them from the node.

import "./phone/report.js"; // It may move the phone on the map, so it comes before the views.
import "./alarm.js";
import "./awake.js";
import "./chat/log.js";
import "./crew.js";
import "./ended.js";
import "./files.js";
import "./guests/calling.js";
import "./guests/invite.js";
import "./guests/panel.js";
import "./links.js";
import "./markers.js";
import "./members.js";
import "./notices.js";
import "./operations.js";
import "./phone/hidden.js";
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
import { isolate } from "./format.js";
import { Refusal } from "./node.js";
import { change, hasHeard, hear, state, watch } from "./state.js";
import { role } from "./token.js";

watch(() => {
  const { name, user } = state.status;
  show($("name"), user.name);
  show($("role"), { owner: "", phone: `via ${isolate(name)}`, watcher: "read-only" }[role]);
});

follow(
  (told) => {
    $("locked").hidden = true;
    hear(told);
  },
  (error) => {
    // A lost link does not undo a refusal.
    const refused = state.refused || (error instanceof Refusal && error.status === 401);
    $("locked").hidden = !refused;
    if (!hasHeard()) show($("lost"), "Cannot reach the node. Trying again…");
    change({ lost: true, refused });
  },
);
