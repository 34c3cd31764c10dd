// Raster tiles from the node's map file.

import { clamp, project } from "../geo.js";
import { download } from "../node.js";
import { camera, TILE_PX } from "./camera.js";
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
  download(`tiles/${key}`, AbortSignal.timeout(PATIENCE_MS))
    .then(async (response) => {
      if (response.status === 204) entry.absent = true;
      else sample((entry.image = await createImageBitmap(await response.blob())));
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
 * @type {(pen: CanvasRenderingContext2D, map: MapFile, zxy: number[], box: [number, number, number, number], loaded: () => void) => void}
 */
function drawTile(pen, map, [z, x, y], box, loaded) {
  let wanted = true;
  for (let up = 0; z - up >= map.min_zoom; up++) {
    const key = `${z - up}/${x >> up}/${y >> up}`;
    const entry = cache.get(key);
    if (entry) cache.delete(key) && cache.set(key, entry);
    else if (wanted && loading < MAX_LOADING) load(key, loaded);
    wanted &&= Boolean(entry?.absent);
    const image = entry && imageOf(entry);
    if (image) {
      const part = image.width / 2 ** up;
      pen.drawImage(image, (x % 2 ** up) * part, (y % 2 ** up) * part, part, part, ...box);
      return;
    }
  }
}

/**
 * Draws what is at hand, and calls loaded when there is more.
 * @type {(pen: CanvasRenderingContext2D, map: MapFile, loaded: () => void) => void}
 */
export function drawTiles(pen, map, loaded) {
  const z = clamp(Math.round(camera.zoom), map.min_zoom, map.max_zoom);
  const count = 2 ** z;
  const size = TILE_PX * 2 ** (camera.zoom - z);
  if ((camera.width / size) * (camera.height / size) > MAX_SHOWN) return;

  // Edges are rounded to the screen's own pixels, or seams would show.
  const corner = camera.toWorld(0, 0);
  /** @type {(tile: number, from: number) => number} */
  const edge = (tile, from) => Math.round((tile - from * count) * size * devicePixelRatio) / devicePixelRatio;
  for (let y = Math.max(0, Math.floor(corner.y * count)); y < count && edge(y, corner.y) < camera.height; y++) {
    for (let x = Math.floor(corner.x * count); edge(x, corner.x) < camera.width; x++) {
      const [left, top] = [edge(x, corner.x), edge(y, corner.y)];
      drawTile(pen, map, [z, x & (count - 1), y], [left, top, edge(x + 1, corner.x) - left, edge(y + 1, corner.y) - top], loaded);
    }
  }
}

/**
 * The corners and middle of what a map covers.
 * @param {MapFile} map
 */
export const cornersOf = ({ bounds: [west, south, east, north] }) =>
  [{ lat: (north + south) / 2, lon: (west + east) / 2 }, { lat: north, lon: west }, { lat: south, lon: east }].map(project);
