// The plane geometry of an outline: an area's corners, or a line's.

import { clamp, wrap } from "../geo.js";

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(a: Point, b: Point, share?: number) => Point} */
export const between = (a, b, share = 0.5) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/** @type {(points: Point[], area: boolean) => [Point, Point][]} */
export const sidesOf = (points, area) =>
  (area && points.length > 2 ? points : points.slice(0, -1)).map((point, i) => [point, points[(i + 1) % points.length]]);

/**
 * Where an area's sides cross a level line, from the left.
 * @type {(points: Point[], y: number) => number[]}
 */
const crossings = (points, y) => sidesOf(points, true)
  .filter(([a, b]) => a.y > y !== b.y > y)
  .map(([a, b]) => between(a, b, (y - a.y) / (b.y - a.y)).x)
  .sort((a, b) => a - b);

/** @type {(points: Point[], point: Point) => boolean} */
export const encloses = (points, { x, y }) => crossings(points, y).filter((crossing) => crossing < x).length % 2 === 1;

/** @type {(points: Point[], area: boolean, point: Point) => Point} */
export const nearestOnSides = (points, area, point) => sidesOf(points, area).map(([a, b]) => {
  const along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / distance(a, b) ** 2;
  return between(a, b, clamp(along || 0, 0, 1));
}).reduce((best, next) => (distance(point, next) < distance(point, best) ? next : best), points[0]);

/**
 * The same point, on the outline's side of the date line.
 * @type {(points: Point[], point: Point) => Point}
 */
export const beside = (points, { x, y }) => ({ x: points[0].x + wrap(x - points[0].x), y });

/**
 * A place for the name: in the widest part of an area, half way down it, or else on the middle side.
 * @type {(points: Point[], area: boolean) => Point}
 */
export function middleOf(points, area) {
  const ys = points.map(({ y }) => y);
  const y = (Math.min(...ys) + Math.max(...ys)) / 2;
  const xs = area ? crossings(points, y) : [];
  const inside = xs.flatMap((x, i) => (i % 2 ? [{ x: (xs[i - 1] + x) / 2, width: x - xs[i - 1] }] : []));
  if (inside.length > 0) return { x: inside.sort((a, b) => b.width - a.width)[0].x, y };
  return between(points[(points.length - 1) >> 1], points[points.length >> 1]);
}
