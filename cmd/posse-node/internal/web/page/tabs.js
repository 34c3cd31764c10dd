// Chooses the panel that is shown.

import { $, all } from "./dom.js";
import { change, state, watch } from "./state.js";

const buttons = all("nav button");
for (const button of buttons) button.onclick = () => openTab(button.dataset.tab ?? "");
$("summary").onclick = () => openTab("node");

// A wide screen always has the map, and so no tab for it. See layout.css.
const wide = matchMedia("(min-width: 720px)");
wide.onchange = () => openTab(state.tab);

/** @param {string} name */
export function openTab(name) {
  let tab = name;
  if (tab === "map" && wide.matches) tab = state.tab === "map" ? "crew" : state.tab;
  document.body.dataset.tab = tab;
  const owner = all("aside > section").find((panel) => panel.dataset.tab === tab)?.dataset.under;
  for (const button of buttons) button.setAttribute("aria-current", String(button.dataset.tab === (owner ?? tab)));
  for (const panel of all("aside > section")) panel.hidden = panel.dataset.tab !== tab;
  change({ tab });
}
openTab(state.tab);

// A row that is selected on the map is brought into sight.
/** @type {string | null} */
let shown = null;
watch(() => {
  if (shown === state.selected) return;
  requestAnimationFrame(() => {
    const row = all(".row.selected").find((each) => each.checkVisibility());
    row?.scrollIntoView({ block: "nearest" });
    shown = row ? state.selected : null; // The row of a shape that has just been made comes with the next event.
  });
});
