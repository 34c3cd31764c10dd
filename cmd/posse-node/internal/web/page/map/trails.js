// Where everyone has been. A day of a large crew's trails takes too long to draw
// for each frame, so a worker paints them, with a margin, and the picture is
// slid and stretched until the next one comes.

import { $ } from "../dom.js";
import { download } from "../node.js";
import { colourOf } from "../palette.js";
import { change, onOperation, state, watch } from "../state.js";
import { colour, onTheme } from "../theme.js";
import { camera } from "./camera.js";

const MARGIN_PX = 300;
const QUIET_REFRESH_MS = 4000; // tracks also fill in while nobody moves
const SLOWEST_REFRESH_MS = 30_000;

const canvas = $("trails");
const painter = new Worker(new URL("painter.js", import.meta.url), { type: "module" });
/** @type {View | null} The view in the picture. */
let shown = null;
let busy = false;
let outdated = false;

/** Puts the picture where the camera wants it, and orders another if it is due. */
export function moveTrails() {
  if (shown) {
    const [left, top] = camera.toScreen(shown);
    const stretch = camera.scale / shown.scale;
    const [x, y] = [left - (stretch * shown.width) / 2, top - (stretch * shown.height) / 2];
    canvas.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${stretch})`;
    const slid = Math.max(Math.abs(left - camera.width / 2), Math.abs(top - camera.height / 2));
    outdated ||= stretch !== 1 || slid > MARGIN_PX * 0.8;
  }
  if (busy || !outdated || camera.width === 0) return;
  [busy, outdated] = [true, false];
  const { x, y, scale, width, height } = camera;
  /** @type {Order} */
  const order = {
    view: { x, y, scale, width: width + 2 * MARGIN_PX, height: height + 2 * MARGIN_PX },
    density: Math.min(devicePixelRatio, 2),
    colours: new Map(state.people.map(({ id }) => [id, colour(`person-${colourOf(id)}`)])),
    neutral: colour("faint"),
    ground: colour("ground"),
    selected: state.selected,
  };
  painter.postMessage(order);
}

/** @type {((tracks: Track[]) => void)[]} Those who wait for the painter to take trails, in order. */
const waiting = [];

/** @param {MessageEvent<{tracks: Track[]} | {view: View, picture: ImageBitmap}>} event */
painter.onmessage = ({ data }) => {
  if ("tracks" in data) return waiting.shift()?.(data.tracks);
  const { view, picture } = data;
  [shown, busy] = [view, false];
  Object.assign(canvas, { width: picture.width, height: picture.height });
  Object.assign(canvas.style, { width: `${view.width}px`, height: `${view.height}px` });
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
  moveTrails();
};

/** @type {(json: ArrayBuffer) => Promise<Track[]>} */
function givePainter(json) {
  painter.postMessage({ json }, [json]);
  return new Promise((resolve) => waiting.push(resolve));
}

export function repaintTrails() {
  outdated = true;
  moveTrails();
}
onTheme(repaintTrails);

let earliest = 0; // when the node may next be asked
let fetchedFor = ""; // where everyone was when it last was
let fetches = 0;

const places = () => String(state.people.map((p) => [p.lat, p.lon]));

/** Fetches the trails. The longer that takes the node, the less often it is asked. */
export async function refreshTrails() {
  const [start, turn] = [performance.now(), ++fetches];
  [earliest, fetchedFor] = [Infinity, places()];
  try {
    const response = await download("trails", AbortSignal.timeout(60_000));
    const json = await response.arrayBuffer();
    if (turn !== fetches) return; // It may be from before an import, or a removal.
    const tracks = await givePainter(json);
    if (turn !== fetches) return;
    change({ tracks });
  } catch {
    // The page already says when it has lost the node. The old trails stay, and fade.
  }
  earliest = start + Math.min(20 * (performance.now() - start), SLOWEST_REFRESH_MS);
  repaintTrails();
}

onOperation(() => {
  state.tracks = [];
  givePainter(new TextEncoder().encode("[]").buffer);
  repaintTrails();
  refreshTrails();
});

/** @type {string | null} */
let selected = null;
watch(() => {
  const due = earliest + (places() === fetchedFor ? QUIET_REFRESH_MS : 0);
  if (performance.now() > due && !document.hidden) refreshTrails();
  if (selected !== state.selected) repaintTrails();
  selected = state.selected;
});
