// Shows the sheet for an assignment, ready to print. It is no dialog, and opens
// none unasked, so that an SOS is still seen, heard and answered.

import { attempt, element } from "../dom.js";
import { formatPicker, onPositionFormat } from "../position.js";
import { onOperation, state, watch } from "../state.js";
import { compose } from "./paper.js";

const PAPER_PX = 750; // the width of the paper and its border

/** @type {{shape: Shape, selected: string | null, opener: Element | null} | null} */
let open = null;

const printButton = element("button", { id: "sheet-print", type: "button", className: "primary", onclick: () => print() }, "Print");
const closeButton = element("button", { id: "sheet-close", type: "button", onclick: close }, "Close");
const preview = element("div", { id: "sheet-preview", tabIndex: 0 });
const sheet = element("section", { id: "sheet", onkeydown: ({ key }) => void (key === "Escape" && close()) },
  element("div", { className: "actions" }, printButton, closeButton, formatPicker(),
    element("small", {}, "A browser may hold back alarms while its print dialog is open."),
  ),
  preview,
);
sheet.setAttribute("aria-label", "Sheet to print");

/**
 * Resolves when the sheet is ready.
 * @param {Shape} shape
 */
export function printSheet(shape) {
  open = { shape, selected: state.selected, opener: document.activeElement };
  document.body.append(sheet);
  preview.focus();
  return draw(shape);
}

/** @param {Shape} shape */
async function draw(shape) {
  const paper = element("article", { className: "paper" }, "Loading the map…");
  preview.replaceChildren(paper);
  printButton.disabled = true;
  await compose(paper, shape);
  if (!paper.isConnected) return;
  printButton.disabled = false;
  shrink();
}

/** Fits a finished sheet to a narrow screen. It is laid out at its printed size. */
function shrink() {
  const paper = /** @type {HTMLElement | null} */ (preview.firstElementChild);
  if (!printButton.disabled) paper?.style.setProperty("--zoom", String(Math.min(1, preview.clientWidth / PAPER_PX)));
}

function close() {
  sheet.remove();
  preview.replaceChildren();
  if (open?.opener instanceof HTMLElement) open.opener.focus();
  open = null;
}

addEventListener("resize", shrink);
onPositionFormat(() => attempt(() => open && draw(open.shape)));
onOperation(close);

// It makes way for what the header, a notice or an alarm is asked to show.
watch(() => open && state.selected !== open.selected && close());
addEventListener("click", ({ target }) => target instanceof Element && target.closest('#summary, [data-act="show"]') && close());
