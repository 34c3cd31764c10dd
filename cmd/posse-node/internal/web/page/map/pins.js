// People, markers and the names of tracks and shapes on the map. A pan slides them
// all as one layer; they are laid out again only when the zoom changes or the
// layer's margin runs out.

import { $, fill, label, list, mark } from "../dom.js";
import { duration, join } from "../format.js";
import { corners, project } from "../geo.js";
import { bareName, guestText } from "../guests/name.js";
import { colourOf } from "../palette.js";
import { doubtText, fixText, isPerson, isPhone, isPlaced, isStale, isUndated, voiceText } from "../person.js";
import { kindText } from "../plan/kinds.js";
import { distance } from "../plan/outline.js";
import { figures, isFigure, shareText } from "../plan/shape.js";
import { markersInSpan } from "../span.js";
import { aged, keyOf, me, state, watch } from "../state.js";
import { camera } from "./camera.js";
import { slider } from "./slider.js";

const MARGIN_PX = 500;
const REACH_PX = 24; // how far from a dot a finger may land
const ROOMY_PX = 180; // from corner to corner; a smaller shape has room only for its name
const STACK_PX = 3; // dots closer than this cannot be told apart

// The sizes in map.css, near enough. Measuring each name would force a layout.
const LETTER_PX = 8.5;
const MAX_LETTERS = 17; // of a name
const LINE_PX = 20;
const DOT_PX = 11;

const layer = $("pins");
const slide = slider(layer);
/** @type {typeof camera | null} The camera for which the pins were laid out. */
let laid = null;
/** @type {{row: HTMLElement, item: Thing & Place}[]} */
let pins = [];

/** @param {Person} p */
function ageText(p) {
  if (isUndated(p)) return fixText(p);
  return p.fix_age_s === null ? "age unknown" : duration(aged(p.fix_age_s));
}

/** @param {Thing} thing */
function note(thing) {
  if (isFigure(thing)) return join([thing.status, shareText(thing)]);
  if (!isPerson(thing)) return "kind" in thing && kindText(thing);
  const age = !thing.sos && isStale(thing) && ageText(thing);
  return join([guestText(thing), join([thing.sos ? "SOS" : thing.away && "away", age, doubtText(thing), voiceText(thing)], " ")]);
}

const drawRows = list(layer, {
  template: "pin-row",
  key: keyOf,
  draw(pin, /** @type {Thing & Place} */ thing) {
    const person = isPerson(thing) ? thing : null;
    if (person) label(pin, "data-colour", colourOf(person.id));
    if ("kind" in thing) label(pin, "data-kind", thing.kind ?? "");
    mark(pin, {
      long: bareName(thing).length > MAX_LETTERS,
      person,
      marker: "kind" in thing,
      shape: isFigure(thing),
      ours: isFigure(thing) && thing.ours,
      track: "corners" in thing && !isFigure(thing),
      tracker: person && isPhone(person),
      voice: person?.reported_by,
      guest: person?.guest,
      me: person === me(),
      stale: person && isStale(person),
      away: person?.away,
      sos: person?.sos,
      selected: state.selected === keyOf(thing),
    });
    fill(pin, { name: bareName(thing), note: note(thing) });
  },
});

/**
 * What a tap at a pixel means: the dot or the name under it, or else the nearest
 * dot in reach. Dots that lie on each other are given in turn.
 * @type {(left: number, top: number) => Thing | undefined}
 */
export function thingAt(left, top) {
  const dots = pins.filter(({ item }) => !isFigure(item)).map(({ item }) => {
    const [x, y] = camera.toScreen(project(item));
    return { item, x, y, away: Math.hypot(x - left, y - top) };
  }).filter(({ away }) => away < REACH_PX);
  const nearest = dots.toSorted((a, b) => a.away - b.away).at(0);

  if (!nearest || nearest.away > DOT_PX) {
    const corner = $("surface").getBoundingClientRect();
    const name = document.elementFromPoint(corner.left + left, corner.top + top)?.closest(".pin span");
    return (pins.find(({ row }) => row === name?.parentElement) ?? nearest)?.item;
  }
  const stack = dots.filter(({ x, y }) => Math.hypot(x - nearest.x, y - nearest.y) < STACK_PX).map(({ item }) => item).reverse();
  return stack[(stack.findIndex((item) => keyOf(item) === state.selected) + 1) % stack.length];
}

export function movePins() {
  if (laid?.zoom === camera.zoom && laid.width === camera.width && laid.height === camera.height) {
    const [left, top] = camera.toScreen(laid);
    const [x, y] = [Math.round(left - camera.width / 2), Math.round(top - camera.height / 2)];
    slide(`translate(${x}px, ${y}px)`);
    if (Math.max(Math.abs(x), Math.abs(y)) < MARGIN_PX) return;
  }
  slide("translate(0px, 0px)");
  layOut((laid = { ...camera }));
}

/**
 * Places each pin, and its name on whichever side is free. Those that matter most choose first.
 * @param {typeof camera} view
 */
function layOut(view) {
  const order = ["sos", "selected", "me", "person", "ours", "marker", "shape", "track"];
  const insists = ["sos", "selected", "me", "ours"]; // These names may stand over a dot.
  const shown = [];
  for (const { row: pin, item } of pins) {
    const [x, y] = view.toScreen(project(item)).map(Math.round);
    const far = Math.min(x, y, view.width - x, view.height - y) < -MARGIN_PX;
    pin.toggleAttribute("hidden", far);
    if (far) continue;
    Object.assign(pin.style, { left: `${x}px`, top: `${y}px` });
    const brief = isFigure(item) && keyOf(item) !== state.selected && distance(...corners(item.corners)) * view.scale < ROOMY_PX;
    mark(pin, { brief });
    const letters = (brief ? item.name.length + 1 : pin.textContent.length) - Math.max(0, bareName(item).length - MAX_LETTERS);
    shown.push({ pin, x, y, width: letters * LETTER_PX, dotted: !isFigure(item), rank: order.findIndex((name) => pin.classList.contains(name)) });
  }

  /** @typedef {{y: number, from: number, to: number}} Box */
  /** @type {Box[]} */
  const taken = [];
  /** @type {(box: Box) => (other: Box) => boolean} */
  const hits = (box) => (other) => Math.abs(other.y - box.y) < LINE_PX && other.from < box.to && box.from < other.to;
  const dots = shown.filter(({ dotted }) => dotted).map(({ x, y }) => ({ y, from: x - DOT_PX, to: x + DOT_PX }));
  for (const { pin, x, y, width, dotted, rank } of shown.sort((a, b) => a.rank - b.rank)) {
    const [nearNames, nearDots] = [taken, dots].map((boxes) => boxes.filter((other) => Math.abs(other.y - y) < 2 * LINE_PX));
    const level = dotted
      ? [{ side: "right", y, from: x + DOT_PX, to: x + DOT_PX + width }, { side: "left", y, from: x - DOT_PX - width, to: x - DOT_PX }]
      : [{ side: "middle", y, from: x - width / 2, to: x + width / 2 }];
    const free = [
      ...level,
      { side: "above", y: y - LINE_PX, from: x - width / 2, to: x + width / 2 },
      { side: "below", y: y + LINE_PX, from: x - width / 2, to: x + width / 2 },
    ].filter((box) => !nearNames.some(hits(box)));
    const clear = free.filter((box) => !nearDots.some(hits(box)));
    const box = clear.find((b) => b.from > 0 && b.to < view.width) ?? clear[0] ?? (insists.includes(order[rank]) ? free[0] : null);
    if (box) taken.push(box);
    label(pin, "data-side", box?.side ?? "none");
  }
}

watch(() => {
  pins = drawRows([...figures().filter(({ id }) => id !== state.redrawn), ...state.tracks, ...markersInSpan(), ...state.people.filter(isPlaced)]);
  if (laid) layOut(laid);
});
