// Latitude and longitude: how they are written, and their lines.

import { project, roundDown, unproject } from "../geo.js";

const MAX_CELL_PX = 240;

/** The decimals that tell the multiples of a step apart. @param {number} step */
const decimals = (step) => Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));

/** @type {(degrees: number, digits: number) => string} */
function inMinutes(degrees, digits) {
  const minutes = Number((Math.abs(degrees) * 60).toFixed(digits)); // so that 59.9999' becomes the next degree
  return `${Math.floor(minutes / 60)}°${(minutes % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}'`;
}

/** @param {Place} place */
export const degreesText = ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;

/** @param {Place} place */
export const minutesText = ({ lat, lon }) => `${lat < 0 ? "S" : "N"}${inMinutes(lat, 3)} ${lon < 0 ? "W" : "E"}${inMinutes(lon, 3)}`;

/** @type {Ruling} */
const DECIMAL = { step: roundDown, text: (degrees, step) => `${Math.abs(degrees).toFixed(decimals(step))}°` };

/** @type {Ruling} */
const MINUTES = {
  step: (most) => (most >= 1 ? roundDown(most) : Math.min(roundDown(most * 60), 30) / 60),
  text: (degrees, step) => (step >= 1 ? DECIMAL.text(degrees, step) : inMinutes(degrees, decimals(step * 60))),
};

/** @type {(ruling: Ruling) => Grid} */
const graticule = ({ step, text }) => (pen, view) => {
  const most = (360 * MAX_CELL_PX) / view.scale;
  const [lonStep, latStep] = [step(most), step(most * Math.cos((unproject(view).lat * Math.PI) / 180))];
  /** @type {GridLabel[]} */
  const labels = [];

  const west = (view.toWorld(0, 0).x - 0.5) * 360;
  for (let i = Math.floor(west / lonStep); ; i++) {
    const left = Math.round(((i * lonStep - west) / 360) * view.scale);
    if (left > view.width) break;
    const { lon } = unproject({ x: (i * lonStep) / 360 + 0.5, y: 0 });
    pen.fillRect(left, 0, pen.lineWidth, view.height);
    labels.push({ text: text(lon, lonStep) + (lon < 0 ? "W" : "E"), left, top: 0, of: "column" });
  }

  const [north, south] = [0, view.height].map((top) => unproject(view.toWorld(0, top)).lat);
  for (let i = Math.ceil(Math.max(south, -85) / latStep); i * latStep <= Math.min(north, 85); i++) {
    const top = Math.round(view.toScreen(project({ lat: i * latStep, lon: 0 }))[1]);
    pen.fillRect(0, top, view.width, pen.lineWidth);
    labels.push({ text: text(i * latStep, latStep) + (i < 0 ? "S" : "N"), left: 0, top, of: "row" });
  }
  return labels;
};

export const degreesGrid = graticule(DECIMAL);
export const minutesGrid = graticule(MINUTES);
