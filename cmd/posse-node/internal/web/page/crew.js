// The roster.

import { ask } from "./ask.js";
import { canWriteTo, writeTo } from "./chat/compose.js";
import { $, fill, label, list, mark, offer, show } from "./dom.js";
import { bearing, isolate, join, length } from "./format.js";
import { bareName, guestText } from "./guests/name.js";
import { markSelected, select } from "./map/map.js";
import { newTeam, placePerson } from "./map/placer.js";
import { remove } from "./node.js";
import { colourOf } from "./palette.js";
import { doubtText, fixText, heardText, isPhone, isPlaced, isSilent, isStale, rangeTo, roleText } from "./person.js";
import { coordinates } from "./position.js";
import { canClose, closeCall } from "./sos/alarm.js";
import { canHold, change, me, state, watch } from "./state.js";
import { role } from "./token.js";

const LOW_BATTERY_PCT = 20;

/** @param {Person} p */
const canPlace = (p) => p.id === state.status.user.id || (role === "owner" && p.reported_by);

/** @param {Person} team */
async function removeTeam({ id, name }) {
  const question = `Remove ${isolate(name)}? It leaves the crew's map, unless another member has plotted it too.`;
  if (await ask(question, "Remove")) await remove(`phones?${new URLSearchParams({ name: id })}`);
}

const drawRows = list($("people"), {
  template: "person-row",
  key: (/** @type {Person} */ p) => p.id,
  actions: { select, write: writeTo, place: placePerson, close: closeCall, remove: removeTeam },
  draw(row, p) {
    label(row, "data-colour", colourOf(p.id));
    markSelected(row, p);
    mark(row, {
      sos: p.sos,
      stale: isStale(p),
      silent: isSilent(p),
      flat: (p.battery_pct ?? 100) < LOW_BATTERY_PCT,
      tracker: isPhone(p),
      voice: p.reported_by,
      guest: p.guest,
      away: p.away,
    });
    fill(row, {
      name: bareName(p),
      guest: guestText(p),
      role: p === me() ? "you" : roleText(p),
      flag: p.sos ? "SOS" : p.away ? "away" : isSilent(p) && "silent",
      range: rangeTo(p),
      heard: heardText(p),
      fix: fixText(p),
      doubt: doubtText(p),
      via: p.via && { radio: "radio", ip: "IP", link: "a program's link", self: "" }[p.via],
      battery: p.battery_pct !== null && `${Math.round(p.battery_pct)}%`,
      at: isPlaced(p) && coordinates(p),
      detail: detail(p),
      caveat: p.guest && `The name is unverified: anyone could claim it. Heard through ${isolate(p.owner ?? "")}.`,
      write: canWriteTo(p) && "Message",
      place: canPlace(p) && "Set position",
      close: canClose(p) && "Close the call…",
      remove: role === "owner" && p.ours && p.reported_by && "Remove…",
    });
  },
});

/** @param {Person} p */
const detail = (p) => join([
  p.accuracy_m !== null && `within ${length(p.accuracy_m)}`,
  p.altitude_m !== null && `altitude ${Math.round(p.altitude_m)} m`,
  p.speed_mps !== null && `${(p.speed_mps * 3.6).toFixed(1)} km/h`,
  p.course_deg !== null && `heading ${bearing(p.course_deg)}`,
]);

$("new-team").onclick = newTeam;
$("me").onchange = () => change({ holder: (localStorage.holder = $("me").value) });

watch(() => {
  show($("silent"), state.people.filter(isSilent).length);
  if (state.tab !== "crew") return;

  const ours = state.people.filter(canHold);
  $("holder").hidden = ours.length < 2;
  offer($("me"), ours.map((p) => [p.id, p.name]), me()?.id ?? "");

  $("alone").hidden = state.people.length > 1;
  const rank = (/** @type {Person} */ p) => (p.sos ? 0 : p === me() ? 1 : isSilent(p) ? 2 : p.away ? 5 : p.guest ? 4 : 3);
  drawRows(state.people.toSorted((a, b) => rank(a) - rank(b)));
});
