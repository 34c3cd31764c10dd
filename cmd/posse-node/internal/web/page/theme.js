// Day, dusk and night colours. Until someone chooses, the device's setting does.

import { $, toast } from "./dom.js";

/** @type {Record<string, string>} */
const THEMES = { day: "Day colours", dusk: "Dusk colours", night: "Night colours: red, to spare your night vision" };
const dark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
/** @type {(() => void)[]} */
const listeners = [];
/** @type {Record<string, string>} Asking for a style in the middle of a frame is slow. */
let colours = {};

/**
 * Calls listener when the colours change, for what CSS cannot repaint.
 * @param {() => void} listener
 */
export const onTheme = (listener) => listeners.push(listener);

/**
 * The value of one of the variables in themes.css.
 * @param {string} name
 */
export const colour = (name) => (colours[name] ??= getComputedStyle(root).getPropertyValue(`--${name}`));

function apply() {
  root.dataset.theme = localStorage.theme ?? (dark.matches ? "dusk" : "day");
  colours = {};
  for (const listener of listeners) listener();
}
dark.onchange = apply;
apply();

$("theme").onclick = () => {
  const names = Object.keys(THEMES);
  localStorage.theme = names[(names.indexOf(root.dataset.theme ?? "") + 1) % names.length];
  toast(THEMES[localStorage.theme]);
  apply();
};
