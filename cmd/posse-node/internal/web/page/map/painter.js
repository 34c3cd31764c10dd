// The worker that paints trails. It is sent new trails, and answers with the
// imported tracks among them; or an order, and answers with a picture.

import { corners, project, wrap } from "../geo.js";

// Older stretches are thinner and fainter, but none is under 3:1 against the ground.
const FADES = [
  { untilS: 15 * 60, alpha: 1, width: 4.5 },
  { untilS: 60 * 60, alpha: 0.95, width: 3.5 },
  { untilS: 4 * 60 * 60, alpha: 0.9, width: 2.75 },
  { untilS: Infinity, alpha: 0.85, width: 2 },
];
const IMPORTED_AGE_S = 2 * 60 * 60; // an imported track is drawn at one weight throughout
const DOT_PX = 3;
const MIN_STEP_PX = 2;

/** @typedef {(Point & {age: number})[]} Segment */
/** @type {{id: string, imported: boolean, segments: Segment[]}[]} */
let trails = [];
let fetchedAt = 0;

/** @param {MessageEvent<{json: ArrayBuffer} | Order>} event */
onmessage = ({ data }) => {
  if ("json" in data) return postMessage({ tracks: take(JSON.parse(new TextDecoder().decode(data.json))) });
  const picture = paint(data);
  postMessage({ view: data.view, picture }, { transfer: [picture] });
};

/** @type {(all: Trail[]) => Track[]} */
function take(all) {
  fetchedAt = Date.now();
  trails = all.map(({ id, imported, segments }) => ({
    id,
    imported,
    segments: segments.map((points) => points.map(([lat, lon, age]) => ({ ...project({ lat, lon }), age }))),
  }));
  return all.flatMap(({ id, name, imported, segments }, i) => {
    const end = segments.at(-1)?.at(-1);
    return imported && end ? [{ id, name, lat: end[0], lon: end[1], corners: corners(trails[i].segments.flat()) }] : [];
  });
}

/** @param {Order} order */
function paint({ view, density, colours, neutral, ground, selected }) {
  const canvas = new OffscreenCanvas(view.width * density, view.height * density);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(density, density);
  pen.translate(view.width / 2, view.height / 2);
  pen.lineJoin = pen.lineCap = "round";

  const elapsedS = (Date.now() - fetchedAt) / 1000;
  const someone = trails.some((trail) => trail.id === selected);
  for (const { id, imported, segments } of trails.toSorted((a, b) => Number(a.id === selected) - Number(b.id === selected))) {
    const paths = trace(segments, view, (age) => (imported ? IMPORTED_AGE_S : age + elapsedS));
    const fades = FADES.map((fade) => (id === selected ? { alpha: 1, width: fade.width + 2 } : someone ? FADES[FADES.length - 1] : fade));
    // An edge in the ground's colour sets a trail off from the lines of the map.
    fades.forEach(({ width }, i) => Object.assign(pen, { strokeStyle: ground, globalAlpha: 1, lineWidth: width + 2 }).stroke(paths[i]));
    pen.strokeStyle = colours.get(id) ?? neutral; // an imported track is nobody's
    fades.forEach(({ alpha, width }, i) => Object.assign(pen, { globalAlpha: alpha, lineWidth: width }).stroke(paths[i]));
  }
  return canvas.transferToImageBitmap();
}

/**
 * Returns a path for each fade, without what is off the picture. A segment that
 * is too short to be a line is a small ring.
 * @type {(segments: Segment[], view: View, ageNow: (age: number) => number) => Path2D[]}
 */
function trace(segments, view, ageNow) {
  const paths = FADES.map(() => new Path2D());
  const pathFor = (/** @type {number} */ age) => paths[FADES.findIndex((fade) => ageNow(age) < fade.untilS)];
  /** @type {(a: number, b: number, size: number) => boolean} */
  const beyond = (a, b, size) => Math.min(a, b) > size / 2 || Math.max(a, b) < -size / 2;
  for (const points of segments) {
    let x = wrap(points[0].x - view.x) * view.scale;
    let y = (points[0].y - view.y) * view.scale;
    /** @type {Path2D | null | undefined} */
    let open;
    for (const point of points) {
      const toX = x + wrap(point.x - view.x - x / view.scale) * view.scale;
      const toY = (point.y - view.y) * view.scale;
      if (Math.abs(toX - x) + Math.abs(toY - y) < MIN_STEP_PX) continue;
      const hidden = beyond(x, toX, view.width) || beyond(y, toY, view.height);
      const path = hidden ? null : pathFor(point.age);
      if (path !== open) path?.moveTo(x, y);
      path?.lineTo(toX, toY);
      [x, y, open] = [toX, toY, path];
    }
    if (open !== undefined) continue;
    const path = pathFor(points[0].age);
    path.moveTo(x + DOT_PX, y);
    path.arc(x, y, DOT_PX, 0, 2 * Math.PI);
  }
  return paths;
}
