// Imports a file: first as a preview, which shows what there is to ask.

import { ask, askFor } from "../ask.js";
import { $, reasonOf, show } from "../dom.js";
import { count, isolate, isolateWithin, join, names } from "../format.js";
import { project } from "../geo.js";
import { frame } from "../map/map.js";
import { refreshTrails } from "../map/trails.js";
import { upload } from "../node.js";
import { onOperation, state } from "../state.js";

const [bar, report] = [$("import-progress"), $("import-report")];
onOperation(() => show(report, ""));

/** @param {string} text */
function say(text) {
  show(report, text);
  report.scrollIntoView({ block: "nearest" }); // On a phone, our own shapes may push it out of sight.
}

/** @param {Imported} imported */
const items = ({ markers, areas, lines }) => join([
  markers > 0 && count(markers, "marker"),
  areas > 0 && count(areas, "area"),
  lines > 0 && count(lines, "line"),
], ", ");

/** @param {Imported} imported */
function outcome(imported) {
  const { name, points, added, notes } = imported;
  const taken = join([points > 0 && `${count(points, "point")}, ${added} of them new`, items(imported)], "; ");
  return join([`${isolate(name)}: ${taken || "nothing new"}.`, ...notes.map(isolateWithin)], "\n");
}

/** @type {(file: File, query: Record<string, string>) => Promise<Imported>} */
async function send(file, query) {
  /** @param {number} fraction */
  function progress(fraction) {
    say(`${fraction < 1 ? "Sending" : "Reading"} ${isolate(file.name)}…`);
    if (fraction < 1) bar.value = fraction;
    else bar.removeAttribute("value");
  }
  [bar.hidden, $("import").disabled] = [false, true];
  progress(0);
  try {
    return await upload(`import?${new URLSearchParams({ ...query, file: file.name })}`, file, progress);
  } finally {
    [bar.hidden, $("import").disabled] = [true, false];
    show(report, "");
  }
}

/**
 * Imports a file, with its tracks under their own names if as is empty.
 * @type {(file: File, as: string) => Promise<void>}
 */
async function take(file, as) {
  const imported = await send(file, { as });
  say(outcome(imported));
  await refreshTrails();
  const corners = state.tracks.filter((track) => imported.tracks.some(({ id }) => id === track.id)).flatMap((track) => track.corners);
  if (imported.bounds) {
    const [west, south, east, north] = imported.bounds;
    corners.push(project({ lat: south, lon: west }), project({ lat: north, lon: east }));
  }
  frame(corners);
}

/** @param {File} file */
async function offer(file) {
  const preview = await send(file, { preview: "true" });
  const warning = preview.warning && `${isolate(file.name)} adds ${items(preview)}. ${preview.warning}`;
  const own = preview.tracks.map((track) => track.name);
  if (own.length === 0) {
    if (!warning || (await ask(warning, "Import"))) await take(file, "");
    return;
  }
  const several = own.length > 1;
  const question = several
    ? `Whose tracks are these? Leave this empty to keep their names: ${names(own.slice(0, 5))}${own.length > 5 ? "…" : "."}`
    : "Whose track is this?";
  const text = several ? "" : own[0];
  await askFor(join([warning, question], "\n\n"), "Import", { text, optional: several }, (as) => take(file, as === text ? "" : as));
}

$("import").onclick = () => $("import-file").click();

$("import-file").onchange = () => {
  const file = $("import-file").files?.[0];
  $("import-file").value = "";
  if (file) offer(file).catch((error) => say(reasonOf(error))); // A way to convert it must stay to be read.
};
