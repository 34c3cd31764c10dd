// The globe, and its Web Mercator projection onto the unit square.

import { bearing, length, wind } from "./format.js";

const { PI, sin, cos, tan, asin, atan, atan2, asinh, sinh, sqrt } = Math;
const RADIAN = PI / 180;
const EARTH_M = 6_371_009;
const MAX_LAT = 85.0511;

/** @type {(n: number, low: number, high: number) => number} */
export const clamp = (n, low, high) => Math.min(Math.max(n, low), high);

/**
 * The short way round, for a difference in x.
 * @param {number} dx
 */
export const wrap = (dx) => dx - Math.round(dx);

/** @type {(place: Place) => Point} */
export const project = ({ lat, lon }) => ({
  x: lon / 360 + 0.5,
  y: 0.5 - asinh(tan(clamp(lat, -MAX_LAT, MAX_LAT) * RADIAN)) / (2 * PI),
});

/** @type {(point: Point) => Place} */
export const unproject = ({ x, y }) => ({
  lat: atan(sinh((0.5 - y) * 2 * PI)) / RADIAN,
  lon: wrap(x - 0.5) * 360,
});

/**
 * The north-west and south-east corners of one or more points, the short way round.
 * @type {(points: Point[]) => [Point, Point]}
 */
export function corners(points) {
  let [west, east, north, south] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const point of points) {
    const x = points[0].x + wrap(point.x - points[0].x);
    [west, east, north, south] = [Math.min(west, x), Math.max(east, x), Math.min(north, point.y), Math.max(south, point.y)];
  }
  return [{ x: west, y: north }, { x: east, y: south }];
}

/**
 * The length of the parallel at a latitude, which is the width of the square.
 * @param {number} lat
 */
export const parallelM = (lat) => 2 * PI * EARTH_M * cos(lat * RADIAN);

/** @type {(from: Place, to: Place) => number[]} */
const anglesOf = (from, to) => [from.lat, to.lat, to.lon - from.lon].map((degrees) => degrees * RADIAN);

/** @type {(from: Place, to: Place) => number} */
export function metresBetween(from, to) {
  const [a, b, east] = anglesOf(from, to);
  const half = sin((b - a) / 2) ** 2 + cos(a) * cos(b) * sin(east / 2) ** 2;
  return 2 * EARTH_M * asin(sqrt(Math.min(half, 1)));
}

/** @type {(from: Place, to: Place) => number} */
function degreesTo(from, to) {
  const [a, b, east] = anglesOf(from, to);
  return (atan2(sin(east) * cos(b), cos(a) * sin(b) - sin(a) * cos(b) * cos(east)) / RADIAN + 360) % 360;
}

/**
 * The distance and true bearing from one place to another.
 * @type {(from: Place, to: Place) => string}
 */
export function range(from, to) {
  const metres = metresBetween(from, to);
  return metres < 5 ? "here" : `${length(metres)} ${bearing(degreesTo(from, to))}`;
}

/**
 * The range to somewhere in a circle. From within it or near it, there is no bearing to give.
 * @type {(from: Place, centre: Place, radiusM: number) => string}
 */
export function roughRange(from, centre, radiusM) {
  const metres = metresBetween(from, centre);
  return metres < 2 * radiusM ? `up to ${length(metres + radiusM)}` : `about ${length(metres)} ${wind(degreesTo(from, centre))}`;
}

/**
 * The largest of 1, 2 and 5 times a power of ten that is at most n.
 * @param {number} n
 */
export function roundDown(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([5, 2].find((m) => m * power <= n) ?? 1);
}
