// Puts the page together. The browser runs these scripts as they are, with no build step.
//
// events.js follows the node, and state.js keeps what it tells. Each view below finds its markup in
// index.html, and draws itself from that state after every change. It acts by posting to the node
// through node.js, and the outcome comes back in the next event. What is too large for an event is
// fetched by poll.js. The types are in ../page.d.ts.

// A phone's own position. It may move the phone on the map, so it comes before the views.
import "./phone/report.js";

// What stands above every panel.
import "./sos/alarm.js";
import "./sos/button.js";
import "./sos/ended.js";
import "./notices.js";
import "./guests/calling.js";
import "./phone/hidden.js";
import "./plan/assigned.js";
import "./span.js";

// The map.
import "./map/map.js";
import "./map/trails.js";
import "./plan/sweeps.js";

// The panels, in the order of their tabs: Crew, Chat, Plan, Manage and Node.
import "./tabs.js";
import "./crew.js";
import "./guests/panel.js";
import "./guests/invite.js";

import "./chat/panel.js";

import "./plan/shapes.js";
import "./plan/markers.js";
import "./plan/tracks.js";
import "./plan/import.js";
import "./plan/record.js";

import "./manage/members.js";
import "./manage/operations.js";

import "./status.js";
import "./awake.js";
import "./save.js";

// What holds for the whole page.
import "./taps.js";
import "./theme.js";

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
