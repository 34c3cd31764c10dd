// Which shape a tap means.

import { beside, distance, encloses, nearestOnSides } from "../plan/outline.js";
import { figures } from "../plan/shape.js";
import { keyOf, state } from "../state.js";
import { camera } from "./camera.js";

const REACH_PX = 14; // how far from a line a finger may land

/**
 * Gives a line near a pixel, or else the smallest area around it, or else one whose side is near.
 * Further taps give the rest in turn, and then none.
 * @type {(left: number, top: number) => Figure | undefined}
 */
export function figureAt(left, top) {
  const hits = figures().flatMap((figure) => {
    const { corners, area_m2: size } = figure;
    const point = beside(corners, camera.toWorld(left, top));
    if (size !== null && encloses(corners, point)) return [{ figure, rank: size }];
    const near = distance(point, nearestOnSides(corners, size !== null, point)) * camera.scale < REACH_PX;
    return near ? [{ figure, rank: size === null ? 0 : Number.MAX_VALUE }] : [];
  }).sort((a, b) => a.rank - b.rank).map(({ figure }) => figure);
  return hits[hits.findIndex((figure) => keyOf(figure) === state.selected) + 1];
}
