// Draws the base map from the node's tiles, and keeps those that it has drawn.

import { project } from "../geo.js";
import { camera } from "./camera.js";
import { cellsOf, drawCell, fetchTile, tileKey } from "./tiling.js";
import { sample, tone, toning } from "./tone.js";

const MAX_CACHED = 400;
const MAX_SHOWN = 200; // past this, the map is too far out for its coarsest tiles
const MAX_LOADING = 4; // leaves the browser connections for trails and exports
const PATIENCE_MS = 60_000;
const RETRY_MS = 5000;

/**
 * A tile with no image is on its way, or absent from the file.
 * @typedef {{absent?: boolean, image?: ImageBitmap, toned?: ImageBitmap, toning?: string}} Tile
 */

/** @type {Map<string, Tile>} By "z/x/y", least recently drawn first. */
const cache = new Map();
let loading = 0;

/** @type {(key: string, loaded: () => void) => void} */
function load(key, loaded) {
  /** @type {Tile} */
  const entry = {};
  cache.set(key, entry);
  loading++;
  fetchTile(key, PATIENCE_MS)
    .then((image) => {
      if (image) sample((entry.image = image));
      else entry.absent = true;
    })
    .catch(() => setTimeout(() => cache.delete(key) && loaded(), RETRY_MS))
    .finally(() => {
      loading--;
      loaded();
    });
  for (const [oldest, { image, toned }] of cache) {
    if (cache.size <= MAX_CACHED) break;
    cache.delete(oldest);
    image?.close();
    toned?.close();
  }
}

/**
 * A tile's image in the present colours.
 * @param {Tile} tile
 */
function imageOf(tile) {
  if (!tile.image || !toning()) return tile.image;
  if (tile.toning !== toning()) {
    tile.toned?.close();
    [tile.toned, tile.toning] = [tone(tile.image), toning()];
  }
  return tile.toned;
}

/**
 * Draws a tile or, failing that, its part of the nearest coarser one.
 * @type {(pen: CanvasRenderingContext2D, map: MapFile, cell: import("./tiling.js").Cell, loaded: () => void) => void}
 */
function drawTile(pen, map, cell, loaded) {
  let wanted = true;
  for (let up = 0; cell.z - up >= map.min_zoom; up++) {
    const key = tileKey(cell, up);
    const entry = cache.get(key);
    if (entry) cache.delete(key) && cache.set(key, entry);
    else if (wanted && loading < MAX_LOADING) load(key, loaded);
    wanted &&= Boolean(entry?.absent);
    const image = entry && imageOf(entry);
    if (image) return drawCell(pen, cell, up, image);
  }
}

/**
 * Draws what is at hand, and calls loaded when there is more.
 * @type {(pen: CanvasRenderingContext2D, map: MapFile, loaded: () => void) => void}
 */
export function drawTiles(pen, map, loaded) {
  for (const cell of cellsOf(camera, map, { most: MAX_SHOWN, density: devicePixelRatio })) drawTile(pen, map, cell, loaded);
}

/**
 * The corners and middle of what a map covers.
 * @param {MapFile} map
 */
export const cornersOf = ({ bounds: [west, south, east, north] }) =>
  [{ lat: (north + south) / 2, lon: (west + east) / 2 }, { lat: north, lon: west }, { lat: south, lon: east }].map(project);
