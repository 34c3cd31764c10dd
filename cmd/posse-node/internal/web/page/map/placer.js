// Picks a place, by moving the map under a crosshair or by typing coordinates.
// The node says back how it reads a place, before and after it is saved.

import { ask } from "../ask.js";
import { $, onSubmit, reasonOf, show, toast } from "../dom.js";
import { coordinates, isolate } from "../format.js";
import { project, unproject } from "../geo.js";
import { get, post } from "../node.js";
import { isPlaced } from "../person.js";
import { state } from "../state.js";
import { openTab } from "../tabs.js";
import { camera } from "./camera.js";
import { hold, onDraw } from "./map.js";

const PAUSE_MS = 400; // in typing, after which the place is looked up

const [form, name, at, crosshair] = [$("placer"), $("placer-name"), $("placer-at"), $("crosshair")];

/** @type {{save: (place: SaidPlace) => Promise<string | false>, tab: string, opener: HTMLElement} | null} */
let job = null;

// Once someone types, the field is theirs, and the cross shows the place that it names.
let typed = false;
/** @type {Place | null} */
let named = null;
let pause = 0;

/** @type {(hint: string, thing: Thing | undefined, save: NonNullable<typeof job>["save"]) => void} */
function begin(hint, thing, save) {
  job = { save, tab: job?.tab ?? state.tab, opener: /** @type {HTMLElement} */ (document.activeElement) };
  show($("placer-hint"), hint);
  name.hidden = Boolean(thing);
  name.required = !thing;
  form.hidden = false;
  if (thing && isPlaced(thing)) camera.centre(project(thing));
  setTyped(false);
  openTab("map");
  (thing ? $("surface") : name).focus();
}

/**
 * Moves a marker or, with none, makes one.
 * @param {Marker} [marker]
 */
export function placeMarker(marker) {
  const what = marker ? `the new place of “${isolate(marker.name)}”` : "the place";
  begin(`Put the cross on ${what}, or type its coordinates.`, marker, async ({ lat, lon }) => {
    const called = marker?.name ?? name.value.trim();
    const taken = !marker && state.markers.some((m) => m.name === called);
    if (taken && !(await ask(`There is already a marker “${isolate(called)}”. Move it here?`, "Move it"))) return false;
    await post("markers", { name: called, lat, lon });
    return called;
  });
}

/** @param {Person} self */
export function placeSelf(self) {
  begin(`Put the cross on ${isolate(self.name)}, or type the coordinates.`, self, async ({ lat, lon }) => {
    await post("fix", { lat, lon });
    return self.name;
  });
}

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

/** Has the node read the field. It gives null if the node refuses, or the field has changed. */
async function lookUp() {
  clearTimeout(pause);
  const text = at.value;
  const current = () => job && at.value === text;
  try {
    /** @type {SaidPlace} */
    const place = await get(`place?${new URLSearchParams({ at: text })}`);
    if (!current()) return null;
    say(`Read as ${place.text}`, place.warning);
    if (typed) camera.centre(project((named = place)));
    hold();
    return place;
  } catch (error) {
    if (current()) say("", reasonOf(error));
    return null;
  }
}

at.oninput = () => {
  setTyped(true);
  if (at.value.trim()) pause = setTimeout(lookUp, PAUSE_MS);
};
$("placer-cross").onclick = () => setTyped(false);

onDraw(() => {
  crosshair.toggleAttribute("hidden", !job || (typed && !named));
  if (!job) return;
  const [left, top] = camera.toScreen(named ? project(named) : camera);
  Object.assign(crosshair.style, { left: `${left}px`, top: `${top}px` });
  const centre = coordinates(unproject(camera));
  if (typed || at.value === centre) return;
  at.value = centre;
  say("");
});

onSubmit(form, async () => {
  const place = await lookUp();
  if (!place || (place.warning && !(await ask(`${place.text}\n\n${place.warning}`, "Save it there")))) return;
  const saved = await job?.save(place);
  if (!saved) return;
  toast(`${isolate(saved)} is now at ${place.text}`);
  form.reset();
});

form.onreset = () => {
  if (!job) return;
  const { tab, opener } = job;
  job = null;
  form.hidden = true;
  setTyped(false);
  openTab(tab);
  opener.focus();
};
$("map").addEventListener("keydown", ({ key }) => key === "Escape" && form.reset());
