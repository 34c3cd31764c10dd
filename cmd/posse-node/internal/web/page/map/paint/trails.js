// Paints where everyone has been.

import { corners, project } from "../../geo.js";
import { isNear, lineOf, startOf, trace } from "./trace.js";

// Older stretches are thinner and fainter, but none is under 3:1 against the ground.
const FADES = [
  { untilS: 15 * 60, alpha: 1, width: 4.5 },
  { untilS: 60 * 60, alpha: 0.95, width: 3.5 },
  { untilS: 4 * 60 * 60, alpha: 0.9, width: 2.75 },
  { untilS: Infinity, alpha: 0.85, width: 2 },
];
const IMPORTED_AGE_S = 2 * 60 * 60; // an imported track is drawn at one weight throughout
const DOT_PX = 3;

/** @typedef {import("./trace.js").Line & {ages: Float32Array}} Segment */
/** @type {{id: string, imported: boolean, segments: Segment[]}[]} */
let trails = [];
let fetchedAt = 0;

/**
 * Returns the imported tracks among them.
 * @type {(all: Trail[]) => Track[]}
 */
export function takeTrails(all) {
  fetchedAt = Date.now();
  trails = all.map(({ id, imported, segments }) => ({
    id,
    imported,
    segments: segments.map((points) => ({
      ...lineOf(points.map(([lat, lon]) => project({ lat, lon }))),
      ages: new Float32Array(points.map(([, , age]) => age)),
    })),
  }));
  return all.flatMap(({ id, name, imported, segments }, i) => {
    const end = segments.at(-1)?.at(-1);
    return imported && end ? [{ id, name, lat: end[0], lon: end[1], corners: corners(trails[i].segments.flatMap(({ box }) => box)) }] : [];
  });
}

/** @type {Layer} */
export function paintTrails(pen, { view, colours, neutral, ground, selected }) {
  pen.lineJoin = "bevel"; // On so thin a line it looks round, and is far quicker.
  const elapsedS = (Date.now() - fetchedAt) / 1000;
  const someone = trails.some((trail) => trail.id === selected);
  for (const { id, imported, segments } of trails.toSorted((a, b) => Number(a.id === selected) - Number(b.id === selected))) {
    const near = segments.filter((segment) => isNear(segment, view));
    if (near.length === 0) continue;
    const paths = pathsOf(near, view, (age) => (imported ? IMPORTED_AGE_S : age + elapsedS));
    const fades = FADES.map((fade) => (id === selected ? { alpha: 1, width: fade.width + 2 } : someone ? FADES[FADES.length - 1] : fade));
    // An edge in the ground's colour sets a trail off from the lines of the map.
    fades.forEach(({ width }, i) => Object.assign(pen, { strokeStyle: ground, globalAlpha: 1, lineWidth: width + 2 }).stroke(paths[i]));
    pen.strokeStyle = colours.get(id) ?? neutral; // an imported track is nobody's
    fades.forEach(({ alpha, width }, i) => Object.assign(pen, { globalAlpha: alpha, lineWidth: width }).stroke(paths[i]));
  }
}

/**
 * Returns a path for each fade. A segment that is too short to be a line is a small ring.
 * @type {(segments: Segment[], view: View, ageNow: (age: number) => number) => Path2D[]}
 */
function pathsOf(segments, view, ageNow) {
  const paths = FADES.map(() => new Path2D());
  const pathFor = (/** @type {number} */ age) => paths[FADES.findIndex((fade) => ageNow(age) < fade.untilS)];
  for (const segment of segments) {
    if (trace(segment, view, (i) => pathFor(segment.ages[i]))) continue;
    const [path, [x, y]] = [pathFor(segment.ages[0]), startOf(segment, view)];
    path.moveTo(x + DOT_PX, y);
    path.arc(x, y, DOT_PX, 0, 2 * Math.PI);
  }
  return paths;
}
