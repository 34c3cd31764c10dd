// The map: puts its layers together, and decides what it looks at.

import { $, show } from "../dom.js";
import { length } from "../format.js";
import { parallelM, project, roundDown, unproject } from "../geo.js";
import { get } from "../node.js";
import { isPlaced } from "../person.js";
import { change, keyOf, state, watch } from "../state.js";
import { openTab } from "../tabs.js";
import { colour, onTheme } from "../theme.js";
import { camera } from "./camera.js";
import { listen } from "./gestures.js";
import { drawGrid } from "./grid.js";
import { movePins } from "./pins.js";
import { cornersOf, drawTiles } from "./tiles.js";
import { moveTrails, repaintTrails } from "./trails.js";

const SCALE_BAR_PX = 130;

const surface = $("surface");
const ground = $("ground");
const pen = ground.getContext("2d", { alpha: false });
const listeners = [];
let tiles = null; // what the node says of its map file
let colours;
let frame = null;

// Until someone moves the map, it keeps the whole crew in sight.
let following = true;

/** Calls listener after each frame. */
export const onDraw = (listener) => listeners.push(listener);

function redraw() {
  frame ??= requestAnimationFrame(draw);
}

function draw() {
  frame = null;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.fillStyle = colours.ground;
  pen.fillRect(0, 0, camera.width, camera.height);
  drawGrid(pen, colours);
  if (tiles) drawTiles(pen, tiles, colours.tint, redraw);
  moveTrails();
  movePins();

  const metresPerPx = parallelM(unproject(camera).lat) / camera.scale;
  const metres = roundDown(SCALE_BAR_PX * metresPerPx);
  $("scale").style.width = `${Math.round(metres / metresPerPx)}px`;
  show($("scale"), length(metres).replace(".0", ""));
  for (const listener of listeners) listener();
}

/** Leaves the map where a person has put it. */
export function hold() {
  following = false;
  redraw();
}

function fit() {
  const people = state.people.filter(isPlaced);
  const points = (people.length ? people : state.markers).map(project);
  if (camera.width && (points.length || tiles)) camera.fit(points.length ? points : cornersOf(tiles));
  following = true;
  redraw();
}

/** Selects a person or a marker, and centres on it. */
export function reveal(thing) {
  if (!surface.offsetWidth) openTab("map");
  if (isPlaced(thing)) {
    camera.centre(project(thing));
    hold();
  }
  change({ selected: keyOf(thing) });
}

/** Reveals a thing, or lets go of it if it was selected. */
export function select(thing) {
  if (state.selected === keyOf(thing)) change({ selected: null });
  else reveal(thing);
}

listen(surface, {
  moved: hold,
  tapped(element) {
    const thing = element.closest(".pin")?.item;
    if (thing) openTab("id" in thing ? "crew" : "markers");
    change({ selected: thing ? keyOf(thing) : null });
  },
});

$("fit").onclick = fit;
surface.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key.toLowerCase() === "f" && !ctrlKey && !metaKey && fit());
for (const [id, levels] of [["zoom-in", 1], ["zoom-out", -1]]) {
  $(id).onclick = () => {
    camera.zoomBy(levels);
    hold();
  };
}

function recolour() {
  colours = Object.fromEntries(["ground", "grid", "faint", "tint"].map((name) => [name, colour(name)]));
  redraw();
}
onTheme(recolour);
recolour();

new ResizeObserver(() => {
  if (!surface.offsetWidth || !surface.offsetHeight) return;
  Object.assign(camera, { width: surface.offsetWidth, height: surface.offsetHeight });
  Object.assign(ground, { width: camera.width * devicePixelRatio, height: camera.height * devicePixelRatio });
  if (following) fit();
  repaintTrails();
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

let placed = 0;
watch(() => {
  if (state.lost) asked = false;
  else if (!asked) askForTiles();

  const people = state.people.filter(isPlaced);
  $("nowhere").hidden = people.length > 0;
  const strayed = people.some((p) => {
    const [x, y] = camera.toScreen(project(p));
    return Math.min(x, y, camera.width - x, camera.height - y) < 20;
  });
  if (following && (strayed || people.length !== placed)) fit();
  placed = people.length;
});
