// Turns points into paths. Pixels are counted from the middle of the picture.

import { wrap } from "../../geo.js";

const MIN_STEP_PX = 2;
const REACH_PX = 5; // half of the widest line, apart from strips

/**
 * Adds each step of a line to the path that pathFor gives for its end, unless it is further than
 * reach pixels off the picture. It says whether the line is long enough to have a step.
 * @template {Point} P
 * @param {P[]} points
 * @param {View} view
 * @param {(point: P) => Path2D} pathFor
 * @param {number} [reach]
 */
export function trace(points, view, pathFor, reach = REACH_PX) {
  /** @type {(a: number, b: number, size: number) => boolean} */
  const beyond = (a, b, size) => Math.min(a, b) > size / 2 + reach || Math.max(a, b) < -size / 2 - reach;
  let [x, y] = pixelOf(points[0], view);
  /** @type {Path2D | null | undefined} */
  let open;
  for (const point of points) {
    const toX = x + wrap(point.x - view.x - x / view.scale) * view.scale;
    const toY = (point.y - view.y) * view.scale;
    if (Math.abs(toX - x) + Math.abs(toY - y) < MIN_STEP_PX) continue;
    const path = beyond(x, toX, view.width) || beyond(y, toY, view.height) ? null : pathFor(point);
    if (path !== open) path?.moveTo(x, y);
    path?.lineTo(toX, toY);
    [x, y, open] = [toX, toY, path];
  }
  return open !== undefined;
}

/** @type {(point: Point, view: View) => [x: number, y: number]} */
export const pixelOf = ({ x, y }, view) => [wrap(x - view.x) * view.scale, (y - view.y) * view.scale];
