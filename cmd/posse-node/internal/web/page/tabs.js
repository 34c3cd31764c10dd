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
  for (const button of buttons) button.setAttribute("aria-current", String(button.dataset.tab === tab));
  for (const panel of all("aside > section")) panel.hidden = panel.dataset.tab !== tab;
  change({ tab });
}
openTab(state.tab);

// A row that is selected on the map is brought into sight.
/** @type {string | null} */
let shown = null;
watch(() => {
  if (shown === state.selected) return;
  shown = state.selected;
  requestAnimationFrame(() => document.querySelector(".row.selected")?.scrollIntoView({ block: "nearest" }));
});
