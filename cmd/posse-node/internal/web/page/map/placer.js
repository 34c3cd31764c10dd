// Picks a place, by moving the map under a crosshair or by typing coordinates.

import { $, onSubmit, show } from "../dom.js";
import { coordinates } from "../format.js";
import { project, unproject } from "../geo.js";
import { post } from "../node.js";
import { isPlaced } from "../person.js";
import { state } from "../state.js";
import { openTab } from "../tabs.js";
import { camera } from "./camera.js";
import { hold, onDraw } from "./map.js";

const [form, name, at] = [$("placer"), $("placer-name"), $("placer-at")];
let job = null;
let centre = ""; // what the crosshair last put in the field

function begin(hint, thing, save) {
  job = { save, tab: job?.tab ?? state.tab, opener: document.activeElement };
  show($("placer-hint"), hint);
  name.hidden = Boolean(thing);
  name.required = !thing;
  form.hidden = false;
  $("crosshair").removeAttribute("hidden");
  if (thing && isPlaced(thing)) camera.centre(project(thing));
  centre = "";
  openTab("map");
  hold();
  (thing ? $("surface") : name).focus();
}

/** Moves a marker or, with none, makes one. */
export function placeMarker(marker) {
  const hint = `Move the map to put the cross on ${marker ? `the new place of “${marker.name}”` : "the place"}, or type its coordinates.`;
  begin(hint, marker, () => post("markers", { name: marker?.name ?? name.value, at: at.value }));
}

export function placeSelf(self) {
  begin(`Move the map to put the cross on ${self.name}, or type the coordinates.`, self, () => post("fix", { at: at.value }));
}

// Typed coordinates stay until the map is moved again.
onDraw(() => {
  const now = coordinates(unproject(camera));
  if (job && now !== centre) at.value = centre = now;
});

onSubmit(form, async () => {
  await job.save();
  form.reset();
});

form.onreset = () => {
  form.hidden = true;
  $("crosshair").setAttribute("hidden", "");
  if (job) openTab(job.tab);
  job?.opener.focus();
  job = null;
};
$("map").addEventListener("keydown", ({ key }) => key === "Escape" && form.reset());
