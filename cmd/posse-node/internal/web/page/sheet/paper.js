// What a sheet says. However much there is, it takes one page, and says what it has left out.

import { element } from "../dom.js";
import { isolate, join, length, names } from "../format.js";
import { project, wrap } from "../geo.js";
import { sizeText } from "../plan/shape.js";
import { coordinates, positionFormat } from "../position.js";
import { state } from "../state.js";
import { drawBase } from "./base.js";
import { blankMap, drawOverlay, inView, viewOf } from "./map.js";

/** @typedef {{people: number, corners: number, markers: number}} Lengths how many of each a sheet lists */

/** @type {Lengths} */
const MOST = { people: 30, corners: 24, markers: 20 };
const PER_LINE = 4; // corners, and roughly names

const printedAt = new Intl.DateTimeFormat(undefined, {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
});

/** @type {(title: string, ...text: string[]) => HTMLElement} */
const field = (title, ...text) => element("p", {}, element("b", {}, `${title} `), ...text);

/**
 * The indexes of some of a shape's corners, evenly spread.
 * @type {(shape: Shape, some: number) => number[]}
 */
const spread = ({ points }, some) => Array.from({ length: some }, (_, i) => Math.round((i * (points.length - 1)) / Math.max(1, some - 1)));

/**
 * The markers in a view: hazards first, and then from the middle outwards.
 * @param {Camera} view
 */
function markersIn(view) {
  /** @param {Marker} marker */
  function rank(marker) {
    const { x, y } = project(marker);
    return Math.hypot(wrap(x - view.x), y - view.y) - Number(marker.kind === "hazard");
  }
  return state.markers.filter((marker) => inView(view, marker)).sort((a, b) => rank(a) - rank(b));
}

/** @type {(marker: Marker, i: number) => HTMLElement} */
const markerRow = ({ name, kind, note, lat, lon }, i) =>
  element("li", {}, element("b", {}, `M${i + 1} ${isolate(name)}`), ` · ${join([kind && isolate(kind), coordinates({ lat, lon }), note && isolate(note)])}`);

/** @type {(shape: Shape, map: HTMLElement, credit: string, markers: Marker[], listed: Lengths) => HTMLElement[]} */
function parts(shape, map, credit, markers, listed) {
  const { name, status, assigned, note, points } = shape;
  /** @type {(title: string, shown: number, all: number) => HTMLElement} */
  const heading = (title, shown, all) => element("h3", {}, shown < all ? `${title}: ${shown} of ${all}` : title);
  const unlisted = assigned.length - listed.people;
  return [
    element("div", {},
      element("p", {}, `Operation: ${isolate(state.status.operation)} · Printed ${printedAt.format(new Date())}`),
      element("h2", {}, isolate(name)),
      element("p", {}, join([`Status: ${status}`, sizeText(shape), shape.area_m2 !== null && `${length(shape.length_m)} around`, `sweep width ${shape.sweep_m} m`])),
      field("People", join([names(assigned.slice(0, listed.people)), unlisted > 0 && `${unlisted} not listed`]) || "Nobody is assigned"),
      note !== null && field("Notes", isolate(note)),
    ),
    map,
    element("small", {}, join([`${positionFormat().name}, datum WGS 84`, "True north is up", credit])),
    element("div", {},
      heading(shape.shape === "area" ? "Corners" : "Points", listed.corners, points.length),
      element("ol", { className: "corners" }, ...spread(shape, listed.corners).map((i) => element("li", {}, element("b", {}, `${i + 1}`), ` ${coordinates({ lat: points[i][0], lon: points[i][1] })}`))),
    ),
    element("div", { hidden: markers.length === 0 },
      heading("Markers on this map", listed.markers, markers.length),
      element("ol", { className: "markers" }, ...markers.slice(0, listed.markers).map(markerRow)),
    ),
    element("div", { className: "debrief" },
      element("h3", {}, "Debrief"),
      ...["Time out, time in", "Searchers, spacing", "What was found, what was not searched, and new hazards"].map((text) => element("p", {}, text)),
    ),
  ];
}

/**
 * Takes one from the list that has the most lines, and says whether there was any to take.
 * @param {Lengths} listed
 */
function shorten(listed) {
  const lines = { people: listed.people / PER_LINE, corners: listed.corners / PER_LINE, markers: listed.markers - 1 };
  const [longest] = /** @type {const} */ (["people", "corners", "markers"]).filter((list) => listed[list] > 0).sort((a, b) => lines[b] - lines[a]);
  if (longest) listed[longest]--;
  return Boolean(longest);
}

/**
 * Lays out a sheet in a paper that is on the page, and resolves when its map is drawn.
 * @type {(paper: HTMLElement, shape: Shape) => Promise<void>}
 */
export async function compose(paper, shape) {
  const [view, pen] = [viewOf(shape), blankMap()];
  Object.assign(pen.canvas, { role: "img", ariaLabel: `A map of ${shape.name}` });
  const credit = await drawBase(pen, view).then((text) => text && isolate(text), () => "The base map could not be loaded in full");

  const markers = markersIn(view);
  const listed = {
    people: Math.min(shape.assigned.length, MOST.people),
    corners: Math.min(shape.points.length, MOST.corners),
    markers: Math.min(markers.length, MOST.markers),
  };
  do paper.replaceChildren(...parts(shape, pen.canvas, credit, markers, listed));
  while (paper.scrollHeight > paper.clientHeight && shorten(listed));

  const others = state.plan.filter(({ id }) => id !== shape.id);
  drawOverlay(pen, view, { shape, others, markers, listed: markers.slice(0, listed.markers), numbered: spread(shape, listed.corners) });
}
