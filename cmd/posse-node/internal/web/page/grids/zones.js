// The lines of UTM and MGRS. Each zone has its own, which end at its edges.

import { project, unproject } from "../geo.js";
import { degreesGrid } from "./degrees.js";
import { extentOf, patchesOf } from "./patches.js";
import { fromGrid, mgrsDigits, mgrsSquare, referenceOf, SQUARE_M, toGrid, utmDigits, utmZone } from "./utm.js";

const STEPS_M = [10, 20, 50, 100, 200, 500, 1000, 5000, 10_000, 50_000, SQUARE_M];
const MIN_CELL_PX = 64;
const MIN_ZONE_PX = 48; // Further out, zones are too narrow to name, and degrees are drawn.
const PIECES = 8; // A line is slightly curved on the map.
const NAME_INSET_PX = [84, 28]; // clear of the lines' labels

/** @type {(range: number[], step: number) => number[]} */
function multiples([low, high], step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * Where a line first has some value on one axis, on the other axis.
 * @type {(line: number[][], axis: number, value: number) => number}
 */
function crossing(line, axis, value) {
  const i = Math.max(1, line.findIndex((pixel, n) => pixel[axis] >= value || n === PIECES));
  const [a, b] = [line[i - 1], line[i]];
  return a[1 - axis] + ((b[1 - axis] - a[1 - axis]) * (value - a[axis])) / (b[axis] - a[axis]);
}

/** @typedef {{pen: CanvasRenderingContext2D, view: Camera, patch: Patch, box: DOMRect}} Frame box is the patch, in pixels */

/** @type {(frame: Frame, east: number, north: number) => number[]} */
const pixelOf = ({ view, patch: { zone } }, east, north) => view.toScreen(project(fromGrid({ zone, east, north })));

/** @type {(frame: Frame) => GridLabel[]} */
function drawBands({ pen, view, patch: { west, east, south, north }, box }) {
  return multiples([south, Math.min(north - 1, 72)], 8).flatMap((lat) => {
    const [reference, [, top]] = [referenceOf({ lat, lon: (west + east) / 2 }), view.toScreen(project({ lat, lon: west }))];
    pen.fillRect(box.left, top, box.width, pen.lineWidth);
    return reference ? { text: utmZone(reference), left: box.left, top, of: "row" } : [];
  });
}

/** @type {(frame: Frame, step: number, lettering: Lettering) => GridLabel[]} */
function drawLines(frame, step, lettering) {
  const { pen, patch, box } = frame;
  const [eastings, northings] = extentOf(patch);
  /** @type {(from: number, to: number, pixel: (metres: number) => number[]) => number[][]} */
  function stroke(from, to, pixel) {
    const line = Array.from({ length: PIECES + 1 }, (_, i) => pixel(from + ((to - from) * i) / PIECES));
    pen.beginPath();
    for (const [x, y] of line) pen.lineTo(x, y);
    pen.stroke();
    return line;
  }

  /** @type {GridLabel[]} */
  const labels = [];
  pen.save();
  pen.beginPath();
  pen.rect(box.x, box.y, box.width, box.height);
  pen.clip();
  for (const east of multiples(eastings, step)) {
    const left = crossing(stroke(northings[1], northings[0], (north) => pixelOf(frame, east, north)), 1, box.top);
    labels.push({ text: lettering.line(east, step, "E"), left, top: box.top, of: "column" });
  }
  for (const north of multiples(northings, step)) {
    const top = crossing(stroke(eastings[0], eastings[1], (east) => pixelOf(frame, east, north)), 0, box.left);
    labels.push({ text: lettering.line(north, step, "N"), left: box.left, top, of: "row" });
  }
  pen.restore();
  return labels;
}

/**
 * Names each 100 km square as near to the top left of the patch as it comes.
 * @type {(frame: Frame, insetM: number, lettering: Lettering) => GridLabel[]}
 */
function nameSquares(frame, insetM, lettering) {
  const { view, patch, box } = frame;
  const [eastings, northings] = extentOf(patch).map(([low, high]) => multiples([low - SQUARE_M, high], SQUARE_M));
  const corner = toGrid(unproject(view.toWorld(box.left + Math.min(NAME_INSET_PX[0], box.width / 2), box.top + NAME_INSET_PX[1])), patch.zone);
  /** @type {Map<string, GridLabel>} */
  const labels = new Map();
  for (const north of northings.reverse()) {
    for (const east of eastings) {
      const [left, top] = pixelOf(frame, Math.max(corner.east, east + insetM), Math.min(corner.north, north + SQUARE_M - insetM));
      const reference = referenceOf(unproject(view.toWorld(left, top)));
      const text = reference?.zone === patch.zone && lettering.square(reference);
      if (text && !labels.has(text)) labels.set(text, { text, left, top, of: "square" });
    }
  }
  return [...labels.values()];
}

/** @type {(lettering: Lettering) => Grid} */
const zoned = (lettering) => (pen, view) => {
  if (view.scale / 60 < MIN_ZONE_PX) return degreesGrid(pen, view);
  const { metresPerPx } = view;
  const step = STEPS_M.find((metres) => metres >= MIN_CELL_PX * metresPerPx);
  return patchesOf(view).flatMap((patch) => {
    const [[left, top], [, bottom]] = [patch.north, patch.south].map((lat) => view.toScreen(project({ lat, lon: patch.west })));
    const box = new DOMRect(left, top, ((patch.east - patch.west) / 360) * view.scale, bottom - top);
    if (left > 1) pen.fillRect(left - pen.lineWidth, top, 2 * pen.lineWidth, box.height); // the edge of the zone
    const frame = { pen, view, patch, box };
    const labels = step ? [...drawLines(frame, step, lettering), ...nameSquares(frame, 3 * metresPerPx, lettering)] : drawBands(frame);
    // A label that reached into the next zone would be taken for one of that zone's.
    return labels.filter((l) => l.left >= left && l.left + 4 + pen.measureText(l.text).width <= box.right && l.top >= top && l.top <= bottom);
  });
};

export const utmGrid = zoned({ line: (metres, _, axis) => utmDigits(metres) + axis, square: utmZone });

// A line has the digits that a reference to its square would begin with.
export const mgrsGrid = zoned({
  line: (metres, step) => mgrsDigits(metres).slice(0, Math.max(2, 6 - String(step).length)),
  square: mgrsSquare,
});
