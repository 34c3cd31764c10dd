// The SOS button, which must be held so that a pocket cannot press it.

import { $, ask, toast } from "./dom.js";
import { post } from "./node.js";
import { me, state } from "./state.js";

const HOLD_MS = 1500;

const button = $("sos");
button.style.setProperty("--hold", `${HOLD_MS}ms`);
let timer = null;

async function raise() {
  try {
    const { name, sos_call: call } = state.status ? me() : {};
    await post("sos", { name, text: call?.text });
  } catch (error) {
    if (await ask(`The SOS may not have gone out. ${error.message}`, "Try again")) raise();
  }
}

function press() {
  if (timer !== null) return;
  button.classList.add("held");
  timer = setTimeout(() => {
    reset();
    raise();
  }, HOLD_MS);
}

function release() {
  if (timer !== null) toast("Keep holding SOS to call the crew. It does not call emergency services.");
  reset();
}

function reset() {
  clearTimeout(timer);
  timer = null;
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
