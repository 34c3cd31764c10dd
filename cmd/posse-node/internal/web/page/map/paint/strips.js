// Paints the strips that have been swept, at their true width.

import { parallelM, project } from "../../geo.js";
import { isNear, lineOf, startOf, trace } from "./trace.js";

const ALPHA = 0.35;
const THIN_PX = 6; // Up to this width a cut corner looks round, and is far quicker.

/** @type {{width: number, line: import("./trace.js").Line}[]} Widths are on the unit square. */
let strips = [];

/**
 * Returns each shape's swept share.
 * @type {(all: Sweep[]) => Taken["sweeps"]}
 */
export function takeSweeps(all) {
  strips = all.flatMap((sweep) => sweep.strips.map((points) => ({
    width: sweep.sweep_m / parallelM(points[0][0]),
    line: lineOf(points.map(([lat, lon]) => project({ lat, lon }))),
  })));
  return new Map(all.map(({ id, swept }) => [id, swept]));
}

/**
 * It must be the first layer. The strips are painted solid and then faded as one, so that ground which was swept twice looks no different.
 * @type {Layer}
 */
export function paintStrips(pen, { view, swept }) {
  const near = strips.filter(({ width, line }) => isNear(line, view, width * view.scale));
  if (near.length === 0) return;
  pen.strokeStyle = swept;
  for (const { width, line } of near) {
    const path = new Path2D();
    pen.lineWidth = width * view.scale;
    pen.lineJoin = pen.lineWidth > THIN_PX ? "round" : "bevel";
    if (!trace(line, view, () => path, pen.lineWidth)) {
      const [x, y] = startOf(line, view);
      path.moveTo(x, y);
      path.lineTo(x + 0.01, y);
    }
    pen.stroke(path);
  }
  Object.assign(pen, { globalCompositeOperation: "destination-in", globalAlpha: ALPHA });
  pen.fillRect(-view.width, -view.height, 2 * view.width, 2 * view.height);
}
