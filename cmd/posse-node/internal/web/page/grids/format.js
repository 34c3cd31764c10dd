// The form in which the page writes positions. Each browser keeps its own choice.

import { kept } from "../kept.js";

/** @type {Record<string, {name: string, write: (place: Place) => string}>} */
const FORMATS = {
  degrees: { name: "Degrees", write: ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}` },
};

const choice = kept("positionFormat", "degrees");
/** @type {(() => void)[]} */
const listeners = [];

/** @type {(lat: number, lon: number) => string} */
export const positionText = (lat, lon) => (FORMATS[choice.get()] ?? FORMATS.degrees).write({ lat, lon });

/**
 * Calls listener when another form is picked.
 * @param {() => void} listener
 */
export const onPositionFormat = (listener) => listeners.push(listener);

const picker = document.createElement("select");
picker.setAttribute("aria-label", "Positions and grid");
picker.append(...Object.entries(FORMATS).map(([key, { name }]) => new Option(name, key, false, key === choice.get())));
picker.onchange = () => {
  choice.set(picker.value);
  for (const listener of listeners) listener();
};
document.getElementById("position-format")?.append(picker);
