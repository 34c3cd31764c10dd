// The roster.

import { writeTo } from "./chat.js";
import { $, fill, label, list, mark, offer, show } from "./dom.js";
import { bearing, coordinates, join } from "./format.js";
import { range } from "./geo.js";
import { select } from "./map/map.js";
import { placeSelf } from "./map/placer.js";
import { colourOf } from "./palette.js";
import { fixText, heardText, isPlaced, isSelf, isSilent, isStale } from "./person.js";
import { change, me, state, watch } from "./state.js";

const LOW_BATTERY_PCT = 20;

const drawRows = list($("people"), {
  template: "person-row",
  key: (p) => p.id,
  actions: { select, write: (p) => writeTo(p.name), place: placeSelf },
  draw(row, p) {
    const selected = state.selected === p.id;
    label(row, "data-colour", colourOf(p.id));
    label(row.firstElementChild, "aria-expanded", selected);
    mark(row, {
      selected,
      sos: p.sos,
      stale: isStale(p),
      silent: isSilent(p),
      flat: p.battery_pct < LOW_BATTERY_PCT,
      tracker: p.owner,
    });
    fill(row, {
      name: p.name,
      role: p === me() ? "you" : p.owner && `phone, via ${p.owner}`,
      flag: p.sos ? "SOS" : isSilent(p) && "silent",
      range: range(me(), p),
      heard: heardText(p),
      fix: fixText(p),
      via: { radio: "radio", ip: "IP" }[p.via],
      battery: p.battery_pct !== null && `${Math.round(p.battery_pct)}%`,
      at: isPlaced(p) && coordinates(p),
      detail: detail(p),
      write: !p.ours && !p.owner && "Message",
      place: isSelf(p) && "Set position",
    });
  },
});

const detail = (p) => join([
  p.accuracy_m !== null && `within ${Math.round(p.accuracy_m)} m`,
  p.altitude_m !== null && `altitude ${Math.round(p.altitude_m)} m`,
  p.speed_mps !== null && `${(p.speed_mps * 3.6).toFixed(1)} km/h`,
  p.course_deg !== null && `heading ${bearing(p.course_deg)}`,
]);

$("me").onchange = () => change({ holder: (localStorage.holder = $("me").value) });

watch(() => {
  show($("silent"), state.people.filter(isSilent).length);
  if (state.tab !== "crew") return;

  const ours = state.people.filter((p) => p.ours);
  $("holder").hidden = ours.length < 2;
  offer($("me"), ours.map((p) => [p.id, p.name]));
  $("me").value = me().id;

  $("alone").hidden = state.people.length > 1;
  const rank = (p) => (p.sos ? 0 : p === me() ? 1 : isSilent(p) ? 2 : 3);
  drawRows(state.people.toSorted((a, b) => rank(a) - rank(b)));
});
