// Saves files from the node: exports, the log and the base map.

import { $, all, attemptOnce, show } from "./dom.js";
import { join } from "./format.js";
import { download, get } from "./node.js";
import { spanQuery } from "./span.js";
import { state, watch } from "./state.js";

/** @type {(path: string, name: string) => Promise<void>} */
async function save(path, name) {
  // A plain link could not carry the token.
  const href = URL.createObjectURL(await (await download(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Saves the whole of an operation or, with no name, the current one in the chosen range of time.
 * @type {(format: string, operation?: string) => Promise<void>}
 */
export function saveExport(format, operation = "") {
  const query = new URLSearchParams({ format, operation, ...(operation ? {} : spanQuery()) });
  return save(`export?${query}`, `${join(["posse", operation], "-")}.${format === "caltopo" ? "json" : format}`);
}

/** @type {(button: HTMLElement, action: () => Promise<void>) => void} */
function saves(button, action) {
  button.onclick = () => attemptOnce(button, action);
}

for (const button of all("[data-export]")) saves(button, () => saveExport(button.dataset.export ?? ""));

saves($("save-log"), () => save(`log?${new URLSearchParams({ format: "csv", ...spanQuery() })}`, "posse-log.csv"));

/** @param {number} bytes */
const size = (bytes) => (bytes < 999_500 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e6)} MB`);

async function offerMap() {
  /** @type {MapFile | null} */
  const map = await get("map");
  const file = map?.file ?? "";
  $("map-file").hidden = !file;
  show($("save-map"), file && `Base map file, ${size(map?.bytes ?? 0)}`);
  saves($("save-map"), () => save("map/file", file));
}

// The node may come back with another map file, so it is asked after each contact, once the buttons are in sight.
let askedAt = 0;
watch(() => {
  if (state.tab !== "node" || state.lost || askedAt === state.contacts) return;
  askedAt = state.contacts;
  offerMap().catch(() => (askedAt = 0));
});
