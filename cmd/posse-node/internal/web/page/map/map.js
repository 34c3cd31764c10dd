// The map: puts its layers together, and decides what it looks at.

import { $, label, show } from "../dom.js";
import { project } from "../geo.js";
import { get } from "../node.js";
import { blurM, isPerson, isPlaced } from "../person.js";
import { figures, isFigure } from "../plan/shape.js";
import { gridOverTiles, onPositionFormat } from "../position.js";
import { markersInSpan } from "../span.js";
import { change, keyOf, onOperation, state, watch } from "../state.js";
import { openTab } from "../tabs.js";
import { colour, onTheme } from "../theme.js";
import { camera } from "./camera.js";
import { circleOf, circles, drawCircles } from "./circles.js";
import { figureAt } from "./figures.js";
import { listen } from "./gestures.js";
import { drawGrid } from "./grid.js";
import { movePicture, repaint } from "./picture.js";
import { movePins, thingAt } from "./pins.js";
import { cornersOf, drawTiles } from "./tiles.js";

const SCALE_BAR_PX = 130;
const MAX_FRAME_ZOOM = 17;
const COARSE_M = 1000; // A guest's wider circle would leave the crew too small to see.

const surface = $("surface");
const ground = $("ground");
const pen = /** @type {CanvasRenderingContext2D} */ (ground.getContext("2d", { alpha: false }));
/** @type {(() => void)[]} */
const listeners = [];
/** @type {MapFile | null} */
let tiles = null;
let due = 0; // the frame that has been asked for

// Until someone moves the map, it keeps the whole crew in sight.
let following = true;

/** @type {Tool | null} */
let tool = null;

/**
 * Gives the taps and drags on the map to a tool or, with null, takes them back.
 * @param {Tool | null} next
 */
export function useTool(next) {
  tool = next;
  surface.classList.toggle("drawing", tool !== null);
}

/** All that has a place on the map, apart from people. */
const landmarks = () => [...markersInSpan(), ...state.tracks, ...figures()];

/**
 * Calls listener after each frame.
 * @param {() => void} listener
 */
export const onDraw = (listener) => listeners.push(listener);

function redraw() {
  due ||= requestAnimationFrame(draw);
}

function draw() {
  due = 0;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.fillStyle = colour("ground");
  pen.fillRect(0, 0, camera.width, camera.height);
  if (!gridOverTiles()) drawGrid(pen);
  if (tiles) drawTiles(pen, tiles, redraw);
  if (gridOverTiles()) drawGrid(pen);
  drawCircles(pen);
  movePicture();
  movePins();

  const bar = camera.scaleBar(SCALE_BAR_PX);
  $("scale").style.width = `${Math.round(bar.px)}px`;
  show($("scale"), bar.text);
  for (const listener of listeners) listener();
}

/** Leaves the map where a person has put it. */
export function hold() {
  following = false;
  redraw();
}

/** Those whom the map keeps in sight. A guest with a coarse position is one only if there is nobody else. */
function followed() {
  const placed = state.people.filter(isPlaced);
  const sharp = placed.filter((p) => blurM(p) <= COARSE_M);
  return sharp.length > 0 ? sharp : placed;
}

/**
 * Two corners of the square around a person's circle.
 * @param {Person & Place} p
 */
function extent(p) {
  const { x, y, radius } = circleOf(p);
  return [{ x: x - radius, y: y - radius }, { x: x + radius, y: y + radius }];
}

function fit() {
  const crew = followed().flatMap(extent);
  const places = landmarks().flatMap((thing) => ("corners" in thing ? thing.corners : [project(thing)]));
  const points = [crew, places, tiles ? cornersOf(tiles) : []].find((some) => some.length > 0);
  if (camera.width && points) camera.fit(points);
  following = true;
  redraw();
}

/**
 * Shows all of some points, if there are any.
 * @param {Point[]} points
 */
export function frame(points) {
  if (points.length === 0) return;
  hold();
  measure();
  camera.fit(points, MAX_FRAME_ZOOM);
}

/**
 * Selects a thing, and brings it into the middle.
 * @param {Thing} thing
 */
export function reveal(thing) {
  if (!surface.offsetWidth) openTab("map");
  if ("corners" in thing) {
    frame(thing.corners);
  } else if (isPerson(thing) && isPlaced(thing) && blurM(thing) > COARSE_M) {
    frame(extent(thing));
  } else if (isPlaced(thing)) {
    camera.centre(project(thing));
    hold();
  }
  change({ selected: keyOf(thing) });
}

/**
 * Reveals a thing, or lets go of it if it was selected.
 * @param {Thing} thing
 */
export function select(thing) {
  if (state.selected === keyOf(thing)) change({ selected: null });
  else reveal(thing);
}

/**
 * Opens a thing's row in a panel if the thing is selected.
 * @type {(row: Element, thing: Thing) => void}
 */
export function markSelected(row, thing) {
  const selected = state.selected === keyOf(thing);
  row.classList.toggle("selected", selected);
  label(row.children[0], "aria-expanded", selected);
}

listen(surface, {
  moved: hold,
  grabbed: (left, top) => tool?.grabbed(left, top),
  tapped(left, top) {
    tool?.tapped(left, top);
    if (!$("placer").hidden) return tool !== null;
    const thing = thingAt(left, top) ?? figureAt(left, top);
    change({ selected: thing ? keyOf(thing) : null });
    if (!thing) return false;
    openTab(isPerson(thing) ? "crew" : "markers");
    // On a phone the panel takes half of the map, where the thing may have been.
    if (surface.offsetHeight < camera.height) reveal(thing);
    return !isFigure(thing); // An area may fill the map, where a double click must still zoom.
  },
});

$("fit").onclick = fit;
surface.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key.toLowerCase() === "f" && !ctrlKey && !metaKey && fit());
for (const [id, levels] of Object.entries({ "zoom-in": 1, "zoom-out": -1 })) {
  $(id).onclick = () => {
    camera.zoomBy(levels);
    hold();
  };
}

onTheme(redraw);
onPositionFormat(redraw);

onOperation(() => {
  state.selected = null;
  following = true;
});

/** Gives the camera the map's size, and says whether the map is shown. */
function measure() {
  const { offsetWidth: width, offsetHeight: height } = surface;
  if (width && height) Object.assign(camera, { width, height });
  return width > 0 && height > 0;
}

new ResizeObserver(() => {
  if (!measure()) return;
  Object.assign(ground, { width: camera.width * devicePixelRatio, height: camera.height * devicePixelRatio });
  if (following) fit();
  repaint();
  draw();
}).observe(surface);

// The node may come back with another map file, so it is asked on each contact.
let asked = false;
async function askForTiles() {
  asked = true;
  try {
    tiles = await get("map");
    show($("credit"), tiles?.attribution);
    if (following) fit();
    redraw();
  } catch {
    asked = false;
  }
}

let fitted = ""; // what there was to keep in sight
let circled = ""; // the circles that were last drawn
watch(() => {
  if (state.lost) asked = false;
  else if (!asked) askForTiles();

  const people = followed();
  $("nowhere").hidden = people.length > 0 || landmarks().length > 0;
  const strayed = people.some((p) => {
    const [x, y] = camera.toScreen(project(p));
    return Math.min(x, y, camera.width - x, camera.height - y) < 20;
  });
  const ids = String((people.length ? people : landmarks()).map(keyOf));
  if (following && (strayed || ids !== fitted)) fit();
  fitted = ids;

  const now = JSON.stringify(circles().filter(({ radius }) => radius > 0));
  if (now !== circled) redraw();
  circled = now;
});
