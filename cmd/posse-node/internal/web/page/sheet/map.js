// The map on a sheet, in black and white.

import { clamp, corners, project, wrap } from "../geo.js";
import { camera, TILE_PX } from "../map/camera.js";
import { drawGridIn } from "../map/grid.js";

const [WIDTH, HEIGHT] = [703, 420]; // in CSS pixels: 186 by 111 mm
const DENSITY = 3; // about 300 dots an inch
const MARGIN_PX = 52;
const MAX_ZOOM = 18;
const SCALE_BAR_PX = 160;
const NAME_PX = 110;

/** @param {Shape} shape */
const pointsOf = (shape) => shape.points.map(([lat, lon]) => project({ lat, lon }));

/**
 * A camera of the sheet's own, framed on a shape.
 * @type {(shape: Shape) => Camera}
 */
export function viewOf(shape) {
  const [a, b] = corners(pointsOf(shape));
  const scale = Math.min((WIDTH - 3 * MARGIN_PX) / (b.x - a.x), (HEIGHT - 2 * MARGIN_PX) / (b.y - a.y));
  const zoom = clamp(Math.log2(scale / TILE_PX), 0, MAX_ZOOM);
  return Object.assign(Object.create(camera), { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, zoom, width: WIDTH, height: HEIGHT });
}

/** @type {(view: Camera, place: Place) => boolean} */
export function inView(view, place) {
  const [x, y] = view.toScreen(project(place));
  return x >= 0 && x <= view.width && y >= 0 && y <= view.height;
}

/** Returns the pen of a new, white map. */
export function blankMap() {
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH * DENSITY, height: HEIGHT * DENSITY });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(DENSITY, DENSITY);
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, WIDTH, HEIGHT);
  return pen;
}

/**
 * Draws all that lies over the base map.
 * @param {CanvasRenderingContext2D} pen
 * @param {Camera} view
 * @param {{shape: Shape, others: Shape[], markers: Marker[], listed: Marker[], numbered: number[]}} what
 *   of the markers, those that the sheet lists; and of the shape's corners, the indexes of those
 */
export function drawOverlay(pen, view, { shape, others, markers, listed, numbered }) {
  /** @type {(place: Place) => [number, number]} */
  const pixel = (place) => view.toScreen(project(place));
  drawGridIn(pen, view, { line: "#444", lineWidth: 0.6, text: "#000", paper: "#fff" });
  Object.assign(pen, { lineJoin: "round", textBaseline: "middle" });

  pen.setLineDash([6, 4]);
  for (const other of others) Object.assign(pen, { strokeStyle: "#666", lineWidth: 1.25 }).stroke(pathOf(view, other));
  pen.setLineDash([]);
  for (const other of others) {
    const [a, b] = corners(pointsOf(other));
    const middle = other.shape === "area" ? { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 } : pointsOf(other)[0];
    write(pen, other.name, ...view.toScreen(middle), { font: "italic 12px", fillStyle: "#555", textAlign: "center" });
  }
  edged(pen, pathOf(view, shape), 3);

  for (const marker of markers) {
    const [x, y] = pixel(marker);
    const size = listed.includes(marker) ? 7 : 4;
    const symbol = new Path2D(marker.kind === "hazard" ? `M${x} ${y - size}l${size} ${1.7 * size}h${-2 * size}z` : `M${x} ${y - size}l${size} ${size}l${-size} ${size}l${-size} ${-size}z`);
    edged(pen, symbol, 0.5);
    Object.assign(pen, { fillStyle: "#000" }).fill(symbol);
  }
  listed.forEach((marker, i) => {
    const [x, y] = pixel(marker);
    const flipped = x > WIDTH - 40;
    write(pen, `M${i + 1}`, x + (flipped ? -10 : 10), y, { textAlign: flipped ? "right" : "left" });
  });
  for (const i of numbered) {
    const [x, y] = pixel({ lat: shape.points[i][0], lon: shape.points[i][1] });
    const ring = new Path2D();
    ring.arc(x, y, 8, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: "#fff" }).fill(ring);
    Object.assign(pen, { strokeStyle: "#000", lineWidth: 1.25 }).stroke(ring);
    Object.assign(pen, { font: "bold 10px system-ui, sans-serif", fillStyle: "#000", textAlign: "center" }).fillText(String(i + 1), x, y + 0.5, 14);
  }
  drawScaleAndNorth(pen, view);
}

/** @type {(view: Camera, shape: Shape) => Path2D} */
function pathOf(view, shape) {
  const path = new Path2D();
  const points = pointsOf(shape);
  // Every corner goes the same way round the world as the first.
  const [left] = view.toScreen(points[0]);
  for (const point of points) path.lineTo(left + wrap(point.x - points[0].x) * view.scale, view.toScreen(point)[1]);
  if (shape.shape === "area") path.closePath();
  return path;
}

/**
 * Strokes a path in black, with a white edge that sets it off from the map.
 * @type {(pen: CanvasRenderingContext2D, path: Path2D, lineWidth: number) => void}
 */
function edged(pen, path, lineWidth) {
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: lineWidth + 3 }).stroke(path);
  Object.assign(pen, { strokeStyle: "#000", lineWidth }).stroke(path);
}

/** @type {(pen: CanvasRenderingContext2D, text: string, x: number, y: number, style: {font?: string, fillStyle?: string, textAlign: CanvasTextAlign}) => void} */
function write(pen, text, x, y, { font = "bold 12px", fillStyle = "#000", textAlign }) {
  Object.assign(pen, { font: `${font} system-ui, sans-serif`, fillStyle, textAlign, strokeStyle: "#fff", lineWidth: 3 });
  const letters = [...text];
  while (pen.measureText(letters.join("")).width > NAME_PX) letters.splice(-2, 2, "…");
  pen.strokeText(letters.join(""), x, y);
  pen.fillText(letters.join(""), x, y);
}

/** @type {(pen: CanvasRenderingContext2D, view: Camera) => void} */
function drawScaleAndNorth(pen, view) {
  const bar = view.scaleBar(SCALE_BAR_PX);
  edged(pen, new Path2D(`M12 ${HEIGHT - 18}v7h${bar.px}v-7`), 1.5);
  write(pen, bar.text, 12 + bar.px / 2, HEIGHT - 20, { textAlign: "center" });
  edged(pen, new Path2D(`M${WIDTH - 20} ${HEIGHT - 12}v-30m-6 10l6 -10l6 10`), 1.5);
  write(pen, "N", WIDTH - 20, HEIGHT - 52, { textAlign: "center" });
}
