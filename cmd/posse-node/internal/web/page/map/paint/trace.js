// Turns lines into paths. Pixels are counted from the middle of the picture.

import { corners, wrap } from "../../geo.js";

const MIN_STEP_PX = 2;
const REACH_PX = 5; // half of the widest line, apart from strips

/**
 * Points, packed: a day of a large crew is too many to keep as objects. Each x is the short way round from the first.
 * @typedef {{xs: Float64Array, ys: Float64Array, box: [Point, Point]}} Line
 */

/** @type {(points: Point[]) => Line} */
export const lineOf = (points) => ({
  xs: new Float64Array(points.map(({ x }) => points[0].x + wrap(x - points[0].x))),
  ys: new Float64Array(points.map(({ y }) => y)),
  box: corners(points),
});

/**
 * Where a line begins.
 * @type {(line: Line, view: View) => [x: number, y: number]}
 */
export const startOf = ({ xs, ys }, view) => [wrap(xs[0] - view.x) * view.scale, (ys[0] - view.y) * view.scale];

/** @type {(a: number, b: number, limit: number) => boolean} */
const beyond = (a, b, limit) => (a > limit && b > limit) || (a < -limit && b < -limit);

/**
 * Says whether any of a line may be within reach pixels of the picture.
 * @type {(line: Line, view: View, reach?: number) => boolean}
 */
export function isNear(line, view, reach = REACH_PX) {
  const [[x, y], { xs, ys, box: [low, high] }, { scale }] = [startOf(line, view), line, view];
  return !beyond(x + (low.x - xs[0]) * scale, x + (high.x - xs[0]) * scale, view.width / 2 + reach) &&
    !beyond(y + (low.y - ys[0]) * scale, y + (high.y - ys[0]) * scale, view.height / 2 + reach);
}

/**
 * Adds each step of a line to the path that pathFor gives for the index of its end, unless it is further
 * than reach pixels off the picture. It says whether the line is long enough to have a step.
 * @type {(line: Line, view: View, pathFor: (index: number) => Path2D, reach?: number) => boolean}
 */
export function trace(line, view, pathFor, reach = REACH_PX) {
  const [[startX, startY], { xs, ys }] = [startOf(line, view), line];
  let [x, y] = [startX, startY];
  /** @type {Path2D | null | undefined} */
  let open;
  for (let i = 1; i < xs.length; i++) {
    const toX = startX + (xs[i] - xs[0]) * view.scale;
    const toY = startY + (ys[i] - ys[0]) * view.scale;
    if (Math.abs(toX - x) + Math.abs(toY - y) < MIN_STEP_PX) continue;
    const path = beyond(x, toX, view.width / 2 + reach) || beyond(y, toY, view.height / 2 + reach) ? null : pathFor(i);
    if (path !== open) path?.moveTo(x, y);
    path?.lineTo(toX, toY);
    x = toX;
    y = toY;
    open = path;
  }
  return open !== undefined;
}
