// Paints the areas and lines of the plan.

import { isNear, lineOf, startOf, trace } from "./trace.js";

/** @type {Record<Progress, number[]>} A status is told by its dashes, and by its word beside the name. */
const DASHES = { planned: [9, 8], searching: [], done: [0, 6] };

/** @type {Layer} */
export function paintOutlines(pen, { view, outlines, plan, ground }) {
  for (const { area, corners, status, bold, selected } of outlines.toSorted((a, b) => Number(a.bold) - Number(b.bold))) {
    const line = lineOf(area ? [...corners, corners[0]] : corners);
    if (!isNear(line, view)) continue;
    if (area && selected) {
      const [inside, [x, y]] = [new Path2D(), startOf(line, view)];
      for (const corner of corners) inside.lineTo(x + (corner.x - corners[0].x) * view.scale, y + (corner.y - corners[0].y) * view.scale);
      Object.assign(pen, { fillStyle: plan, globalAlpha: 0.08 }).fill(inside);
    }
    const [path, width] = [new Path2D(), bold ? 4.5 : 3];
    trace(line, view, () => path);
    pen.setLineDash([]);
    Object.assign(pen, { strokeStyle: ground, lineWidth: width + 3, globalAlpha: 1 }).stroke(path);
    pen.setLineDash(DASHES[status] ?? []);
    Object.assign(pen, { strokeStyle: plan, lineWidth: width }).stroke(path);
  }
}
