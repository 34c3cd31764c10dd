// Which tiles cover a view, and where each goes. The map and the printed sheet both use it.

import { clamp } from "../geo.js";
import { download } from "../node.js";
import { TILE_PX } from "./camera.js";

/** @typedef {{z: number, x: number, y: number, box: [left: number, top: number, width: number, height: number]}} Cell */

/**
 * The cells of a view. There are none if it is so far out that it would take more than most of the coarsest tiles.
 * @param {Camera} view
 * @param {MapFile} map
 * @param {{most: number, density: number}} how density is dots to a pixel. Edges are whole dots, or seams would show.
 */
export function cellsOf(view, map, { most, density }) {
  const z = clamp(Math.round(view.zoom), map.min_zoom, map.max_zoom);
  const [count, size] = [2 ** z, TILE_PX * 2 ** (view.zoom - z)];
  /** @type {Cell[]} */
  const cells = [];
  if ((view.width / size) * (view.height / size) > most) return cells;

  const corner = view.toWorld(0, 0);
  /** @type {(tile: number, from: number) => number} */
  const edge = (tile, from) => Math.round((tile - from * count) * size * density) / density;
  for (let y = Math.max(0, Math.floor(corner.y * count)); y < count && edge(y, corner.y) < view.height; y++) {
    for (let x = Math.floor(corner.x * count); edge(x, corner.x) < view.width; x++) {
      const [left, top] = [edge(x, corner.x), edge(y, corner.y)];
      cells.push({ z, x: x & (count - 1), y, box: [left, top, edge(x + 1, corner.x) - left, edge(y + 1, corner.y) - top] });
    }
  }
  return cells;
}

/**
 * The "z/x/y" of the tile that holds a cell, some zooms up.
 * @type {(cell: Cell, up: number) => string}
 */
export const tileKey = ({ z, x, y }, up) => `${z - up}/${x >> up}/${y >> up}`;

/**
 * Fills a cell with its part of that tile.
 * @type {(pen: CanvasRenderingContext2D, cell: Cell, up: number, image: ImageBitmap) => void}
 */
export function drawCell(pen, { x, y, box }, up, image) {
  const part = image.width / 2 ** up;
  pen.drawImage(image, (x % 2 ** up) * part, (y % 2 ** up) * part, part, part, ...box);
}

/**
 * Gives null for a tile that the map file lacks.
 * @type {(key: string, patienceMs: number) => Promise<ImageBitmap | null>}
 */
export async function fetchTile(key, patienceMs) {
  const response = await download(`tiles/${key}`, AbortSignal.timeout(patienceMs));
  return response.status === 204 ? null : createImageBitmap(await response.blob());
}
