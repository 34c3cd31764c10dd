// What the map, the list and the notice all say about a shape.

import { length } from "../format.js";
import { corners, project, range, unproject, wrap } from "../geo.js";
import { isPlaced } from "../person.js";
import { me, state } from "../state.js";
import { beside, encloses, middleOf, nearestOnSides } from "./outline.js";

/** @type {(thing: Thing) => thing is Figure} */
export const isFigure = (thing) => "shape" in thing;

/** @param {Shape} shape */
export const isMine = (shape) => shape.assigned_ids.some((id) => id === me()?.id);

let made = { plan: /** @type {Shape[]} */ ([]), json: "[]", figures: /** @type {Figure[]} */ ([]) };

/** The plan, laid on the map. It is the same array for as long as the plan is the same. */
export function figures() {
  if (made.plan !== state.plan) {
    const json = JSON.stringify(state.plan);
    made = { plan: state.plan, json, figures: json === made.json ? made.figures : state.plan.map(figureOf) };
  }
  return made.figures;
}

/** @type {(shape: Shape) => Figure} */
function figureOf(shape) {
  const points = shape.points.map(([lat, lon]) => project({ lat, lon }));
  const [{ x: west }] = corners(points);
  const unbroken = points.map(({ x, y }) => ({ x: west + wrap(x - west), y })); // even across the date line
  return { ...shape, corners: unbroken, ...unproject(middleOf(unbroken, shape.shape === "area")) };
}

/**
 * The share of an area that is swept. It is rounded down, so that 100% means all.
 * @param {Shape} shape
 */
export function shareText({ id, assigned }) {
  const share = state.shares.get(id) ?? null;
  return assigned.length > 0 && share !== null && `${Math.floor(share * 100 + 1e-6)}% swept`;
}

/**
 * The way from whoever has this device to the nearest part of a shape.
 * @param {Figure} figure
 */
export function wayText({ corners: points, shape }) {
  const [from, area] = [me(), shape === "area"];
  if (!from || !isPlaced(from)) return "";
  const point = beside(points, project(from));
  if (area && encloses(points, point)) return "You are inside";
  return `${area ? "Nearest edge" : "Nearest point"}: ${range(from, unproject(nearestOnSides(points, area, point)))}`;
}

/** @param {Shape} shape */
export function sizeText({ area_m2: m2, length_m: metres }) {
  if (m2 === null) return `${length(metres)} long`;
  if (m2 < 1000) return `${Math.round(m2)} m²`;
  return m2 < 1e6 ? `${(m2 / 1e4).toFixed(1)} ha` : `${(m2 / 1e6).toFixed(2)} km²`;
}
