// People and markers on the map. A pan slides them all as one layer; they are
// laid out again only when the zoom changes or the layer's margin runs out.

import { $, fill, label, list, mark } from "../dom.js";
import { span } from "../format.js";
import { project } from "../geo.js";
import { colourOf } from "../palette.js";
import { isPlaced, isStale } from "../person.js";
import { aged, keyOf, me, state, watch } from "../state.js";
import { camera } from "./camera.js";

const MARGIN_PX = 500;

// The sizes in map.css, near enough. Measuring each name would force a layout.
const LETTER_PX = 8;
const MAX_NAME_PX = 180;
const LINE_PX = 20;
const DOT_PX = 11;

const layer = $("pins");
let laid = null; // the camera for which the pins were laid out

function note(p) {
  if (p.sos) return "SOS";
  return isStale(p) && (p.fix_age_s === null ? "age unknown" : span(aged(p.fix_age_s)));
}

const drawRows = list(layer, {
  template: "pin-row",
  key: keyOf,
  draw(pin, thing) {
    const person = "id" in thing;
    if (person) label(pin, "data-colour", colourOf(thing.id));
    mark(pin, {
      person,
      marker: !person,
      tracker: thing.owner,
      me: thing === me(),
      stale: person && isStale(thing),
      sos: thing.sos,
      selected: state.selected === keyOf(thing),
    });
    fill(pin, { name: thing.name, note: person && note(thing) });
  },
});

export function movePins() {
  const [left, top] = laid ? camera.toScreen(laid) : [];
  const [x, y] = [Math.round(left - camera.width / 2), Math.round(top - camera.height / 2)];
  const same = ["zoom", "width", "height"].every((key) => laid?.[key] === camera[key]);
  if (same && Math.max(Math.abs(x), Math.abs(y)) < MARGIN_PX) {
    layer.style.transform = `translate(${x}px, ${y}px)`;
    return;
  }
  laid = { ...camera };
  layer.style.transform = "";
  layOut();
}

/** Places each pin, and its name on whichever side is free. Those that matter most choose first. */
function layOut() {
  const rank = ({ classList: is }) => ["sos", "selected", "me", "person", "marker"].findIndex((name) => is.contains(name));
  const pins = [];
  for (const pin of layer.children) {
    const [x, y] = laid.toScreen(project(pin.item)).map(Math.round);
    const far = Math.min(x, y, laid.width - x, laid.height - y) < -MARGIN_PX;
    pin.toggleAttribute("hidden", far);
    if (far) continue;
    Object.assign(pin.style, { left: `${x}px`, top: `${y}px` });
    pins.push({ pin, x, y, rank: rank(pin) });
  }

  const taken = [];
  const hits = (box) => (other) => Math.abs(other.y - box.y) < LINE_PX && other.from < box.to && box.from < other.to;
  const dots = pins.map(({ x, y }) => ({ y, from: x - DOT_PX, to: x + DOT_PX }));
  for (const { pin, x, y, rank } of pins.sort((a, b) => a.rank - b.rank)) {
    const width = Math.min(pin.textContent.length * LETTER_PX, MAX_NAME_PX);
    const near = (boxes) => boxes.filter((other) => Math.abs(other.y - y) < 2 * LINE_PX);
    const [nearNames, nearDots] = [near(taken), near(dots)];
    const free = [
      { side: "right", y, from: x + DOT_PX, to: x + DOT_PX + width },
      { side: "left", y, from: x - DOT_PX - width, to: x - DOT_PX },
      { side: "above", y: y - LINE_PX, from: x - width / 2, to: x + width / 2 },
      { side: "below", y: y + LINE_PX, from: x - width / 2, to: x + width / 2 },
    ].filter((box) => !nearNames.some(hits(box)));
    const clear = free.filter((box) => !nearDots.some(hits(box)));
    const box = clear.find((b) => b.from > 0 && b.to < laid.width) ?? clear[0] ?? (rank < 3 ? free[0] : null);
    if (box) taken.push(box);
    label(pin, "data-side", box?.side ?? "none");
  }
}

watch(() => {
  drawRows([...state.markers, ...state.people.filter(isPlaced)]);
  if (laid) layOut();
});
