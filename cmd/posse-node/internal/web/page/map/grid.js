// Lines of latitude and longitude, for wherever there are no tiles.

import { project, roundDown, unproject } from "../geo.js";
import { colour } from "../theme.js";
import { camera } from "./camera.js";

const MAX_CELL_PX = 240;

/** @param {CanvasRenderingContext2D} pen */
export function drawGrid(pen) {
  const { width, height } = camera;
  const lonStep = roundDown((360 * MAX_CELL_PX) / camera.scale);
  const latStep = roundDown(((360 * MAX_CELL_PX) / camera.scale) * Math.cos((unproject(camera).lat * Math.PI) / 180));
  pen.font = "12px system-ui, sans-serif";
  /** @type {[text: string, left: number, top: number][]} */
  const labels = [];

  /** @type {(box: [number, number, number, number], degrees: number, step: number, signs: string, left: number, top: number) => void} */
  function line(box, degrees, step, signs, left, top) {
    pen.fillStyle = colour("grid");
    pen.fillRect(...box);
    const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    const text = `${Math.abs(degrees).toFixed(digits)}°${signs[Number(degrees < 0)]}`;
    // Part of a number would read as another number.
    if (left >= 0 && left + pen.measureText(text).width <= width) labels.push([text, left, top]);
  }

  const west = (camera.toWorld(0, 0).x - 0.5) * 360;
  for (let i = Math.floor(west / lonStep); ; i++) {
    const left = Math.round(((i * lonStep - west) / 360) * camera.scale);
    if (left > width) break;
    const { lon } = unproject({ x: (i * lonStep) / 360 + 0.5, y: 0 });
    line([left, 0, 1, height], lon, lonStep, "EW", left + 4, 14);
  }

  const [north, south] = [0, height].map((top) => unproject(camera.toWorld(0, top)).lat);
  for (let i = Math.ceil(Math.max(south, -85) / latStep); i * latStep <= Math.min(north, 85); i++) {
    const top = Math.round(camera.toScreen(project({ lat: i * latStep, lon: 0 }))[1]);
    // The corners belong to the longitudes and the scale bar.
    line([0, top, width, 1], i * latStep, latStep, "NS", top < 34 || top > height - 44 ? -100 : 4, top - 4);
  }

  for (const [text, left, top] of labels) {
    Object.assign(pen, { fillStyle: colour("ground") }).fillRect(left, top - 11, pen.measureText(text).width, 14);
    Object.assign(pen, { fillStyle: colour("faint") }).fillText(text, left, top);
  }
}

/** Whether the grid is drawn after the tiles. If not, it shows only where there are none. */
export const gridOverTiles = () => false;
