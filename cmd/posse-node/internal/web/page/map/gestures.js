// Moves the camera by mouse, finger, wheel and key.

import { clamp } from "../geo.js";
import { camera } from "./camera.js";

const TAP_PX = 8; // how far a finger may slip and still have tapped
const KEY_PX = 80;

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => camera.pan(KEY_PX, 0),
  ArrowRight: () => camera.pan(-KEY_PX, 0),
  ArrowUp: () => camera.pan(0, KEY_PX),
  ArrowDown: () => camera.pan(0, -KEY_PX),
  "+": () => camera.zoomBy(1),
  "=": () => camera.zoomBy(1),
  "-": () => camera.zoomBy(-1),
};

/**
 * @param {HTMLElement} surface
 * @param {object} on
 * @param {() => void} on.moved is called after each move
 * @param {(left: number, top: number) => boolean} on.tapped says whether the tap hit anything
 * @param {Tool["grabbed"]} on.grabbed
 */
export function listen(surface, { moved, tapped, grabbed }) {
  /** @type {Map<number, [number, number]>} */
  const fingers = new Map();
  /** @type {[number, number]} A browser moves a finger's click to what it takes for the target. */
  let touched = [0, 0];
  let travelled = 0;
  let hit = false;
  /** @type {ReturnType<Tool["grabbed"]>} What one finger drags, if not the map. */
  let drag;

  /** @type {(event: MouseEvent) => [left: number, top: number]} */
  function pixel({ clientX, clientY }) {
    const { left, top } = surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  // One finger is a pinch of no size, so the same sums serve both.
  function grip() {
    const [a, b = a] = fingers.values();
    return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, size: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  }

  surface.onpointerdown = (event) => {
    if (event.button !== 0) return;
    [touched, travelled] = [pixel(event), fingers.size ? Infinity : 0];
    drag = fingers.size ? undefined : grabbed(...touched);
    fingers.set(event.pointerId, pixel(event));
    surface.setPointerCapture(event.pointerId);
  };

  surface.onpointermove = (event) => {
    if (!fingers.has(event.pointerId)) return;
    const before = grip();
    fingers.set(event.pointerId, pixel(event));
    const now = grip();
    travelled += Math.hypot(now.x - before.x, now.y - before.y);
    if (drag) return travelled < TAP_PX || drag(now.x, now.y);
    camera.pan(now.x - before.x, now.y - before.y);
    if (before.size && now.size) camera.zoomBy(Math.log2(now.size / before.size), now.x, now.y);
    moved();
  };

  surface.onpointerup = surface.onpointercancel = (event) => fingers.delete(event.pointerId);

  // The click is the last event of a tap. After an earlier one, it would land on whatever the tap had opened.
  surface.onclick = () => {
    hit = travelled < TAP_PX && tapped(...touched);
  };

  surface.ondblclick = (event) => {
    if (hit) return;
    camera.zoomBy(1, ...pixel(event));
    moved();
  };

  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small steps with ctrlKey set.
    const perLevel = event.deltaMode ? 6 : event.ctrlKey ? 60 : 240;
    camera.zoomBy(clamp(-event.deltaY / perLevel, -1, 1), ...pixel(event));
    moved();
  }, { passive: false });

  surface.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key]();
    moved();
  });
}
