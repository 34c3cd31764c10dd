// Picks a place, by moving the map under a cross or by typing it. The node says back how it reads what is typed.

import { ask } from "../ask.js";
import { $, reasonOf, show } from "../dom.js";
import { join } from "../format.js";
import { project, unproject } from "../geo.js";
import { degreesText } from "../grids/degrees.js";
import { get } from "../node.js";
import { coordinates, positionFormat } from "../position.js";
import { camera } from "./camera.js";
import { hold, onDraw } from "./map.js";

const PAUSE_MS = 400; // in typing, after which the place is looked up

const [form, at, crosshair] = [$("placer"), $("placer-at"), $("crosshair")];

// Once someone types, the field is theirs, and the cross shows the place that it names.
let typed = false;
/** @type {Place | null} */
let named = null;
let pause = 0;

/** @type {(reading: Words, warning?: Words) => void} */
function say(reading, warning) {
  show($("placer-reading"), reading);
  show($("placer-warning"), warning);
}

/** @param {boolean} now */
function setTyped(now) {
  clearTimeout(pause);
  [typed, named] = [now, null];
  form.classList.toggle("typed", typed);
  say("");
  hold();
}

/** Puts the cross back in the middle of the map, and has the field follow it. */
export const useCross = () => setTyped(false);

/** Has the node read the place. It gives null if the node refuses, or what was typed has changed. */
async function lookUp() {
  clearTimeout(pause);
  const [text, { lat, lon }] = [at.value, unproject(camera)];
  const current = () => !form.hidden && (!typed || at.value === text);
  try {
    /** @type {SaidPlace} */
    const place = await get(`place?${new URLSearchParams(typed ? { at: text } : { lat: lat.toFixed(6), lon: lon.toFixed(6) })}`);
    if (!current()) return null;
    say(join([`Read as ${place.text}`, positionFormat().write !== degreesText && coordinates(place)]), place.warning);
    if (typed) camera.centre(project((named = place)));
    hold();
    return place;
  } catch (error) {
    if (current()) say("", reasonOf(error));
    return null;
  }
}

/**
 * Gives the place, or null if there is none. If the node doubts it, the person is asked first.
 * @param {string} yes
 */
export async function pickedPlace(yes) {
  const place = await lookUp();
  return place?.warning && !(await ask(`${place.text}\n\n${place.warning}`, yes)) ? null : place;
}

at.oninput = () => {
  setTyped(true);
  if (at.value.trim()) pause = setTimeout(lookUp, PAUSE_MS);
};
$("placer-cross").onclick = useCross;

onDraw(() => {
  crosshair.toggleAttribute("hidden", form.hidden || (typed && !named));
  if (form.hidden) return;
  const [left, top] = camera.toScreen(named ? project(named) : camera);
  Object.assign(crosshair.style, { left: `${left}px`, top: `${top}px` });
  const centre = coordinates(unproject(camera));
  if (typed || at.value === centre) return;
  at.value = centre;
  say("");
});
