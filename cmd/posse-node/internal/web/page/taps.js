// The first half of a double tap can change the page. The second half must not
// press whatever button has come under the finger.

const DOUBLE_TAP_MS = 800;
const DOUBLE_TAP_PX = 32;

/** @type {{event: MouseEvent, button: Element | null} | null} */
let first = null;

/** @type {(a: MouseEvent, b: MouseEvent) => boolean} */
const near = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < DOUBLE_TAP_PX;

addEventListener("click", (event) => {
  if (event.detail === 0) return; // a key, or a screen reader
  const button = /** @type {Element} */ (event.target).closest("button:not(.pin)");
  const second = first && event.timeStamp - first.event.timeStamp < DOUBLE_TAP_MS && near(event, first.event);
  if (second && button && button !== first?.button) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    first = { event, button };
  }
}, true);

// A mouse that has left and come back has aimed again.
addEventListener("pointermove", (event) => {
  if (first && event.pointerType === "mouse" && !near(event, first.event)) first = null;
});
