// The form under the map, with which a marker, a position or an outline is placed.

import { ask } from "../ask.js";
import { $, all, onSubmit, reasonOf, show, toast } from "../dom.js";
import { isolate } from "../format.js";
import { project } from "../geo.js";
import { post } from "../node.js";
import { isPlaced } from "../person.js";
import { offerKinds } from "../plan/kinds.js";
import { coordinates } from "../position.js";
import { me, onOperation, state } from "../state.js";
import { openTab } from "../tabs.js";
import { role } from "../token.js";
import { camera } from "./camera.js";
import { pickedPlace, useCross } from "./cross.js";

/**
 * @typedef {object} Job
 * @property {string} hint
 * @property {("name" | "marker" | "corners")[]} parts the data-parts of the form that it uses
 * @property {() => Promise<boolean>} save says whether the job is done
 * @property {() => boolean} [unsaved] says whether there is work to lose
 * @property {() => void} [end]
 */

const [form, name] = [$("placer"), $("placer-name")];

/** @type {Job & {tab: string, opener: HTMLElement} | null} */
let job = null;

const mayEnd = async () => !job?.unsaved?.() || ask("Discard what you have drawn?", "Discard");

/**
 * Opens the form, and says whether it did. It does not if the person keeps to an earlier job.
 * @param {Job} next
 */
export async function begin(next) {
  const opener = /** @type {HTMLElement} */ (document.activeElement);
  if (!(await mayEnd())) {
    openTab("map");
    return false;
  }
  job?.end?.();
  job = { ...next, tab: job?.tab ?? state.tab, opener };
  form.reset();
  show($("placer-hint"), job.hint);
  for (const part of all("[data-part]", form)) part.hidden = !job.parts.some((used) => used === part.dataset.part);
  name.required = job.parts.includes("name") && !job.parts.includes("corners");
  form.hidden = false;
  useCross();
  openTab("map");
  (name.required ? name : $("surface")).focus();
  return true;
}

function end() {
  if (!job) return;
  const { tab, opener } = job;
  job.end?.();
  job = null;
  form.hidden = true;
  useCross();
  openTab(tab);
  opener.focus();
}

/**
 * Picks one place, with the cross at first on start. The save gives the name of what is now there.
 * @type {(how: Pick<Job, "hint" | "parts"> & {start?: Thing}, save: (place: Place) => Promise<string>) => Promise<void>}
 */
async function place({ hint, parts, start }, save) {
  const begun = await begin({
    hint,
    parts,
    async save() {
      const at = await pickedPlace("Save it there");
      if (at) toast(`${isolate(await save({ lat: at.lat, lon: at.lon }))} is now at ${coordinates(at)}`);
      return at !== null;
    },
  });
  if (begun && start && isPlaced(start)) camera.centre(project(start));
}

/** On a phone the cross begins where its holder stands. */
export function newMarker() {
  offerKinds($("placer-kind"), null);
  const start = role === "phone" ? me() : undefined;
  return place({ hint: "Put the cross on the place, or type it.", parts: ["name", "marker"], start }, async (at) => {
    const [kind, note] = [$("placer-kind").value, $("placer-note").value];
    const answer = await post("markers/new", { name: name.value.trim(), ...at, kind: kind || undefined, note: note || undefined });
    return /** @type {Marker} */ (await answer.json()).name;
  });
}

/** @param {Marker} marker */
export function moveMarker(marker) {
  return place({ hint: `Put the cross on the new place of “${isolate(marker.name)}”, or type it.`, parts: [], start: marker }, async (at) => {
    await post("markers", { id: marker.id, ...at });
    return marker.name;
  });
}

/** @param {Person} person the user, or a voice team */
export function placePerson(person) {
  return place({ hint: `Put the cross on ${isolate(person.name)}, or type the place.`, parts: [], start: person }, async (at) => {
    await post("fix", { ...at, for: person.reported_by ? person.name : undefined });
    return person.name;
  });
}

export function newTeam() {
  return place({ hint: "Name the team. Put the cross where it says that it is, or type the place.", parts: ["name"] }, async (at) => {
    const team = name.value.trim();
    if (!team) throw new Error("Give the team a name."); // With none, the fix would be our own.
    await post("fix", { ...at, for: team });
    return team;
  });
}

onSubmit(form, async () => {
  const saving = job;
  show($("placer-fault"), "");
  try {
    if ((await saving?.save()) && job === saving) end();
  } catch (error) {
    show($("placer-fault"), reasonOf(error));
  }
});
form.onreset = () => show($("placer-fault"), "");

const cancel = async () => (await mayEnd()) && end();
$("placer-cancel").onclick = cancel;
$("map").addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault(); // The same key would close the question.
  cancel();
});
onOperation(end);
