// The SOS button, which must be held so that a pocket cannot press it.

import { ask } from "../ask.js";
import { $, reasonOf, show, toast } from "../dom.js";
import { post } from "../node.js";
import { hasHeard, me } from "../state.js";

const HOLD_MS = 1500;

/** @type {HTMLElement} */
const button = $("sos");
button.style.setProperty("--hold", `${HOLD_MS}ms`);
let timer = 0;

async function raise() {
  const caller = hasHeard() ? me() : null;
  show($("raising"), "Sending the SOS to the node…");
  try {
    await post("sos", { name: caller?.id, text: caller?.sos_call?.text }).finally(() => show($("raising"), ""));
  } catch (error) {
    if (await ask(`The SOS may not have gone out. ${reasonOf(error)}`, "Try again")) raise();
  }
}

function press() {
  if (timer) return;
  button.classList.add("held");
  timer = setTimeout(() => {
    reset();
    raise();
  }, HOLD_MS);
}

function release() {
  if (timer) toast("Keep holding SOS to call the crew. It does not call emergency services.");
  reset();
}

function reset() {
  clearTimeout(timer);
  timer = 0;
  button.classList.remove("held");
}

button.onpointerdown = (event) => {
  if (event.button === 0) press();
};
button.onpointerup = button.onpointerleave = button.onpointercancel = button.onblur = release;
button.oncontextmenu = (event) => event.preventDefault();
button.onkeydown = button.onkeyup = (event) => {
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  if (event.type === "keyup") release();
  else if (!event.repeat) press();
};

// A screen reader or voice control can click, but cannot hold.
button.onclick = async (event) => {
  if (event.detail === 0 && (await ask("Raise an SOS to the whole crew?", "Raise SOS"))) raise();
};
