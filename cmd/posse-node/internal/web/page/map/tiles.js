// Raster tiles from the node's map file.

import { clamp, project } from "../geo.js";
import { request } from "../node.js";
import { camera, TILE_PX } from "./camera.js";

const MAX_CACHED = 400;
const MAX_SHOWN = 200; // past this, the map is too far out for its coarsest tiles
const MAX_LOADING = 4; // leaves the browser a connection for an SOS
const RETRY_MS = 5000;

// By "z/x/y", least recently drawn first. An entry with no image is on its way,
// or absent from the file.
const cache = new Map();
let loading = 0;

function load(key, loaded) {
  const entry = {};
  cache.set(key, entry);
  loading++;
  request("GET", `tiles/${key}`)
    .then(async (response) => {
      if (response.status === 204) entry.absent = true;
      else entry.image = await createImageBitmap(await response.blob());
    })
    .catch(() => setTimeout(() => cache.delete(key) && loaded(), RETRY_MS))
    .finally(() => {
      loading--;
      loaded();
    });
  for (const [oldest, { image }] of cache) {
    if (cache.size <= MAX_CACHED) break;
    cache.delete(oldest);
    image?.close();
  }
}

/** Draws a tile or, failing that, its part of the nearest coarser one. */
function drawTile(pen, map, [z, x, y], box, loaded) {
  let wanted = true;
  for (let up = 0; z - up >= map.min_zoom; up++) {
    const key = `${z - up}/${x >> up}/${y >> up}`;
    const entry = cache.get(key);
    if (entry) cache.delete(key) && cache.set(key, entry);
    else if (wanted && loading < MAX_LOADING) load(key, loaded);
    wanted &&= Boolean(entry?.absent);
    if (entry?.image) {
      const part = entry.image.width / 2 ** up;
      pen.drawImage(entry.image, (x % 2 ** up) * part, (y % 2 ** up) * part, part, part, ...box);
      return true;
    }
  }
  return false;
}

/** Draws what is at hand, and calls loaded when there is more. */
export function drawTiles(pen, map, tint, loaded) {
  const z = clamp(Math.round(camera.zoom), map.min_zoom, map.max_zoom);
  const count = 2 ** z;
  const size = TILE_PX * 2 ** (camera.zoom - z);
  if ((camera.width / size) * (camera.height / size) > MAX_SHOWN) return;

  // Edges are rounded to the screen's own pixels, or seams would show.
  const corner = camera.toWorld(0, 0);
  const edge = (tile, from) => Math.round((tile - from * count) * size * devicePixelRatio) / devicePixelRatio;
  const drawn = new Path2D();
  for (let y = Math.max(0, Math.floor(corner.y * count)); y < count && edge(y, corner.y) < camera.height; y++) {
    for (let x = Math.floor(corner.x * count); edge(x, corner.x) < camera.width; x++) {
      const [left, top] = [edge(x, corner.x), edge(y, corner.y)];
      const box = [left, top, edge(x + 1, corner.x) - left, edge(y + 1, corner.y) - top];
      if (drawTile(pen, map, [z, x & (count - 1), y], box, loaded)) drawn.rect(...box);
    }
  }
  if (!tint) return;
  pen.globalCompositeOperation = "multiply";
  pen.fillStyle = tint;
  pen.fill(drawn);
  pen.globalCompositeOperation = "source-over";
}

/** The corners and middle of what a map covers. */
export const cornersOf = ({ bounds: [west, south, east, north] }) =>
  [{ lat: (north + south) / 2, lon: (west + east) / 2 }, { lat: north, lon: west }, { lat: south, lon: east }].map(project);
