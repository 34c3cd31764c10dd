// Which part of the world is on the screen. Points are on geo.js's unit square,
// and pixels are CSS pixels from the map's top left corner.

import { clamp, wrap } from "../geo.js";

export const TILE_PX = 256;
const MIN_ZOOM = 2;
const MAX_ZOOM = 20;
const MAX_FIT_ZOOM = 16;

export const camera = {
  x: 0.5,
  y: 0.5,
  zoom: MIN_ZOOM,
  width: 0,
  height: 0,

  /** The width of the world, in pixels. */
  get scale() {
    return TILE_PX * 2 ** this.zoom;
  },

  toScreen({ x, y }) {
    return [wrap(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  },

  toWorld(left, top) {
    return { x: this.x + (left - this.width / 2) / this.scale, y: this.y + (top - this.height / 2) / this.scale };
  },

  centre({ x, y }) {
    this.x = x - Math.floor(x);
    this.y = clamp(y, 0, 1);
  },

  /** Drags the map by some pixels. */
  pan(right, down) {
    this.centre({ x: this.x - right / this.scale, y: this.y - down / this.scale });
  },

  /** Zooms, keeping one pixel where it is. */
  zoomBy(levels, left = this.width / 2, top = this.height / 2) {
    const held = this.toWorld(left, top);
    this.zoom = clamp(this.zoom + levels, MIN_ZOOM, MAX_ZOOM);
    this.centre(held);
    this.pan(left - this.width / 2, top - this.height / 2);
  },

  /** Shows all of one or more points, with room for their names. */
  fit(points) {
    const xs = points.map((p) => points[0].x + wrap(p.x - points[0].x));
    const ys = points.map((p) => p.y);
    const [west, east, north, south] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = Math.min((0.62 * this.width) / (east - west), (0.7 * this.height) / (south - north));
    this.zoom = clamp(Math.log2(scale / TILE_PX), MIN_ZOOM, MAX_FIT_ZOOM);
    this.centre({ x: (west + east) / 2, y: (north + south) / 2 });
  },
};
