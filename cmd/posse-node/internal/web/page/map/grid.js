// The grid of the form in which positions are written, and its labels.

import { gridOverTiles, positionFormat } from "../position.js";
import { colour } from "../theme.js";
import { camera } from "./camera.js";

const LABEL_PX = 14;
const SCALE_BAR_PX = 30; // the height that it takes from the foot of the map

/** @param {CanvasRenderingContext2D} pen */
export function drawGrid(pen) {
  const line = colour(gridOverTiles() ? "faint" : "grid");
  drawGridIn(pen, camera, { line, lineWidth: 1, text: colour("faint"), paper: colour("ground") });
}

/** @type {(pen: CanvasRenderingContext2D, view: Camera, style: {line: string, lineWidth: number, text: string, paper: string}) => void} */
export function drawGridIn(pen, view, { line, lineWidth, text: ink, paper }) {
  pen.save();
  Object.assign(pen, { fillStyle: line, strokeStyle: line, lineWidth, font: "12px system-ui, sans-serif" });
  /** @type {DOMRect[]} */
  const taken = [];
  for (const { text, left, top, of } of positionFormat().grid(pen, view)) {
    const box = new DOMRect(Math.round(left) + 4, Math.round(top) + (of === "row" ? -LABEL_PX - 1 : 3), pen.measureText(text).width, LABEL_PX);
    // Part of a number would read as another number.
    const whole = box.left >= 0 && box.right <= view.width && box.top >= 0 && box.bottom <= view.height - SCALE_BAR_PX;
    const cornered = of === "row" && box.top < LABEL_PX + 5; // The top belongs to the columns.
    if (!whole || cornered || taken.some((b) => b.left < box.right + 2 && box.left < b.right + 2 && b.top < box.bottom && box.top < b.bottom)) continue;
    taken.push(box);
    Object.assign(pen, { fillStyle: paper }).fillRect(box.x, box.y, box.width, box.height);
    Object.assign(pen, { fillStyle: ink }).fillText(text, box.x, box.y + 11);
  }
  pen.restore();
}
