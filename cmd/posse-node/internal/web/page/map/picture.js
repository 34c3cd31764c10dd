// Trails, strips and shapes take too long to draw for each frame. So a worker paints
// them, with a margin, and the picture is slid and stretched until the next one comes.

import { $ } from "../dom.js";
import { colourOf } from "../palette.js";
import { figures } from "../plan/shape.js";
import { keyOf, state, watch } from "../state.js";
import { colour, onTheme } from "../theme.js";
import { camera } from "./camera.js";
import { slider } from "./slider.js";

const MARGIN_PX = 300;

const canvas = $("trails");
const slide = slider(canvas);
const painter = new Worker(new URL("painter.js", import.meta.url), { type: "module" });
/** @type {View | null} The view in the picture. */
let shown = null;
let busy = false;
let outdated = true; // in more than its place

/** @returns {Outline[]} */
const outlines = () => figures().filter(({ id }) => id !== state.redrawn).map((figure) => ({
  area: figure.shape === "area",
  corners: figure.corners,
  status: figure.status,
  bold: figure.ours || keyOf(figure) === state.selected,
  selected: keyOf(figure) === state.selected,
}));

/** Puts the picture where the camera wants it, and orders another if it is due. */
export function movePicture() {
  let slid = false;
  if (shown) {
    const [left, top] = camera.toScreen(shown);
    const stretch = camera.scale / shown.scale;
    const [x, y] = [left - (stretch * shown.width) / 2, top - (stretch * shown.height) / 2];
    slide(`translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${stretch})`);
    slid = Math.max(Math.abs(left - camera.width / 2), Math.abs(top - camera.height / 2)) > MARGIN_PX * 0.8;
    outdated ||= stretch !== 1;
  }
  if (busy || !(outdated || slid) || camera.width === 0) return;
  const { x, y, scale, width, height } = camera;
  /** @type {Order} */
  const order = {
    view: { x, y, scale, width: width + 2 * MARGIN_PX, height: height + 2 * MARGIN_PX },
    slid: !outdated,
    density: Math.min(devicePixelRatio, 2),
    colours: new Map(state.people.map(({ id }) => [id, colour(`person-${colourOf(id)}`)])),
    neutral: colour("faint"),
    ground: colour("ground"),
    plan: colour("plan"),
    swept: colour("swept"),
    selected: state.selected,
    outlines: outlines(),
  };
  painter.postMessage(order);
  [busy, outdated] = [true, false];
}

export function repaint() {
  outdated = true;
  movePicture();
}
onTheme(repaint);

/** @type {((answer: never) => void)[]} Those who wait for the painter to take something, in order. */
const waiting = [];

/** @param {MessageEvent<{taken: never} | {view: View, picture: ImageBitmap}>} event */
painter.onmessage = ({ data }) => {
  if ("taken" in data) return waiting.shift()?.(data.taken);
  const { view, picture } = data;
  [shown, busy] = [view, false];
  Object.assign(canvas, { width: picture.width, height: picture.height });
  Object.assign(canvas.style, { width: `${view.width}px`, height: `${view.height}px` });
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
  movePicture();
};

/**
 * Gives the painter an answer of the node's, or with none takes the last away. It gives back what the page needs of it.
 * @type {<Layer extends keyof Taken>(layer: Layer, json?: ArrayBuffer) => Promise<Taken[Layer]>}
 */
export function givePainter(layer, json = new TextEncoder().encode("[]").buffer) {
  painter.postMessage({ layer, json }, [json]);
  repaint();
  return new Promise((resolve) => waiting.push(resolve));
}

/** @type {unknown[]} */
let painted = [];
watch(() => {
  const now = [state.selected, state.redrawn, figures()];
  if (now.some((each, i) => each !== painted[i])) repaint();
  painted = now;
});
