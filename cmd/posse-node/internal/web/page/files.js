// Exports and imports tracks.

import { askFor } from "./ask.js";
import { $, all, attempt, show } from "./dom.js";
import { count, isolate, join } from "./format.js";
import { frame } from "./map/map.js";
import { refreshTrails } from "./map/trails.js";
import { download, upload } from "./node.js";
import { onOperation, state } from "./state.js";

/**
 * Saves the tracks and markers of an operation or, with no name, of the current one.
 * @type {(format: string, operation?: string) => Promise<void>}
 */
export async function saveExport(format, operation = "") {
  // A plain link could not carry the token.
  const href = URL.createObjectURL(await (await download(`export?${new URLSearchParams({ format, operation })}`)).blob());
  Object.assign(document.createElement("a"), { href, download: `${join(["posse", operation], "-")}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const button of all("[data-export]")) button.onclick = () => attempt(() => saveExport(button.dataset.export ?? ""));

const [bar, report] = [$("import-progress"), $("import-report")];
onOperation(() => show(report, ""));

/** @param {Imported} imported */
const outcome = ({ name, points, added, skipped, markers, notes }) => join([
  `${isolate(name)}: ${join([
    `${count(points, "point")}, ${added} of them new`,
    markers > 0 && count(markers, "marker"),
    skipped > 0 && `${skipped} skipped`,
  ], "; ")}.`,
  ...notes,
], "\n");

/** @type {(file: File, as: string) => Promise<void>} */
async function importFile(file, as) {
  /** @param {number} fraction */
  function progress(fraction) {
    show(report, `${fraction < 1 ? "Sending" : "Reading"} ${isolate(file.name)}…`);
    if (fraction < 1) bar.value = fraction;
    else bar.removeAttribute("value");
  }
  progress(0);
  [bar.hidden, $("import").disabled] = [false, true];
  let said = "";
  try {
    /** @type {Imported} */
    const imported = await upload(`import?${new URLSearchParams({ as, file: file.name })}`, file, progress);
    said = outcome(imported);
    await refreshTrails();
    frame(state.tracks.filter((track) => imported.tracks.some(({ id }) => id === track.id)).flatMap((track) => track.corners));
  } finally {
    [bar.hidden, $("import").disabled] = [true, false];
    show(report, said);
  }
}

$("import").onclick = () => $("import-file").click();

$("import-file").onchange = () => {
  const file = $("import-file").files?.[0];
  $("import-file").value = "";
  if (file) askFor("Whose track is this?", "Import", { text: file.name.replace(/\.\w+$/, "") }, (as) => importFile(file, as));
};
