// The form in which the page writes positions. The browser keeps the choice.

import { $, element } from "./dom.js";
import { degreesGrid, degreesText, minutesGrid, minutesText } from "./grids/degrees.js";
import { mgrsDigits, mgrsSquare, referenceOf, utmDigits, utmZone } from "./grids/utm.js";
import { mgrsGrid, utmGrid } from "./grids/zones.js";
import { kept } from "./kept.js";
import { change } from "./state.js";

/**
 * Near the poles there is no reference, and degrees are written.
 * @type {(write: (reference: Reference) => string) => (place: Place) => string}
 */
const onGrid = (write) => (place) => {
  const reference = referenceOf(place);
  return reference ? write(reference) : degreesText(place);
};

/** @param {Reference} r */
const usng = (r) => `${mgrsSquare(r)} ${mgrsDigits(r.east)} ${mgrsDigits(r.north)}`;

/** @type {Record<string, PositionFormat>} */
const FORMATS = {
  degrees: { name: "Degrees", write: degreesText, grid: degreesGrid },
  minutes: { name: "Degrees and minutes", write: minutesText, grid: minutesGrid },
  utm: { name: "UTM", write: onGrid((r) => `${utmZone(r)} ${utmDigits(r.east)} ${utmDigits(r.north)}`), grid: utmGrid },
  mgrs: { name: "MGRS", write: onGrid((r) => usng(r).replaceAll(" ", "")), grid: mgrsGrid },
  usng: { name: "USNG", write: onGrid(usng), grid: mgrsGrid },
};

const choice = kept("positions", { format: "degrees", overTiles: false });

export const positionFormat = () => FORMATS[choice.get().format] ?? FORMATS.degrees;

/** @param {Place} place */
export const coordinates = (place) => positionFormat().write(place);

/** Whether the grid is drawn after the tiles. If not, it shows only where there are none. */
export const gridOverTiles = () => choice.get().overTiles;

/** @type {(() => void)[]} */
const listeners = [];

/**
 * Calls listener when another form is picked, in this tab or another.
 * @param {() => void} listener
 */
export const onPositionFormat = (listener) => listeners.push(listener);

function tell() {
  for (const listener of listeners) listener();
  change();
}
addEventListener("storage", ({ key }) => key === choice.key && tell());

/** @type {(format: string, overTiles: boolean) => void} */
function choose(format, overTiles) {
  choice.set({ format, overTiles });
  tell();
}

/** Makes a menu of the forms. Whoever picks one wants to see its grid. */
export function formatPicker() {
  const select = element("select", {}, ...Object.entries(FORMATS).map(([key, { name }]) => new Option(name, key)));
  select.setAttribute("aria-label", "How positions are written");
  select.onchange = () => choose(select.value, true);
  const show = () => (select.value = choice.get().format);
  onPositionFormat(show);
  show();
  return select;
}

const over = element("input", { type: "checkbox", checked: gridOverTiles(), onchange: () => choose(choice.get().format, over.checked) });
onPositionFormat(() => (over.checked = gridOverTiles()));

$("position-format").append(element("div", { className: "card" },
  element("h2", {}, "Positions and grid"),
  element("div", { className: "actions" }, formatPicker(), element("label", {}, over, "Grid over the base map")),
));
