// The circle within which each fix may lie.

import { parallelM, project } from "../geo.js";
import { colourOf } from "../palette.js";
import { isPlaced } from "../person.js";
import { state } from "../state.js";
import { colour } from "../theme.js";
import { camera } from "./camera.js";

const MIN_RADIUS_PX = 16; // a smaller one would be lost behind its pin

/** @param {Person & Place} p */
export const circleOf = (p) => ({ id: p.id, ...project(p), radius: (p.accuracy_m ?? 0) / parallelM(p.lat) });

let made = { people: state.people, circles: /** @type {ReturnType<typeof circleOf>[]} */ ([]) };

/** Each person's circle, on the unit square. A fix of unknown accuracy has no radius. */
export function circles() {
  if (made.people !== state.people) made = { people: state.people, circles: state.people.filter(isPlaced).map(circleOf) };
  return made.circles;
}

/** @param {CanvasRenderingContext2D} pen */
export function drawCircles(pen) {
  for (const circle of circles()) {
    const radius = circle.radius * camera.scale;
    if (radius < MIN_RADIUS_PX) continue;
    const ring = new Path2D();
    ring.arc(...camera.toScreen(circle), radius, 0, 2 * Math.PI);
    const own = colour(`person-${colourOf(circle.id)}`);
    // A few tints that are each wider than the map would hide it.
    if (radius < Math.max(camera.width, camera.height)) Object.assign(pen, { fillStyle: own, globalAlpha: 0.1 }).fill(ring);
    Object.assign(pen, { strokeStyle: colour("ground"), lineWidth: 4, globalAlpha: 1 }).stroke(ring);
    Object.assign(pen, { strokeStyle: own, lineWidth: 2 }).stroke(ring);
  }
}
