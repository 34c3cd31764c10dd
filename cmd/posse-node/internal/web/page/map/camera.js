// Which part of the world is on the screen. Points are on geo.js's unit square,
// and pixels are CSS pixels from the map's top left corner.

import { length } from "../format.js";
import { clamp, corners, parallelM, roundDown, unproject, wrap } from "../geo.js";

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
  /** When someone last panned or zoomed it, by performance.now. */
  movedAt: -Infinity,

  /** The width of the world, in pixels. */
  get scale() {
    return TILE_PX * 2 ** this.zoom;
  },

  /** How much ground a pixel covers, in the middle. */
  get metresPerPx() {
    return parallelM(unproject(this).lat) / this.scale;
  },

  /**
   * The longest scale bar of a round length that fits in some pixels.
   * @param {number} mostPx
   */
  scaleBar(mostPx) {
    const metres = roundDown(mostPx * this.metresPerPx);
    return { px: metres / this.metresPerPx, text: length(metres).replace(".0", "") };
  },

  /** @param {Point} point @returns {[left: number, top: number]} */
  toScreen({ x, y }) {
    return [wrap(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  },

  /** @param {number} left @param {number} top */
  toWorld(left, top) {
    return { x: this.x + (left - this.width / 2) / this.scale, y: this.y + (top - this.height / 2) / this.scale };
  },

  /** @param {Point} point */
  centre({ x, y }) {
    this.x = x - Math.floor(x);
    this.y = clamp(y, 0, 1);
  },

  /**
   * Drags the map by some pixels.
   * @param {number} right @param {number} down
   */
  pan(right, down) {
    this.centre({ x: this.x - right / this.scale, y: this.y - down / this.scale });
    this.movedAt = performance.now();
  },

  /**
   * Zooms, keeping one pixel where it is.
   * @param {number} levels @param {number} [left] @param {number} [top]
   */
  zoomBy(levels, left, top) {
    [left, top] = [left ?? this.width / 2, top ?? this.height / 2];
    const held = this.toWorld(left, top);
    this.zoom = clamp(this.zoom + levels, MIN_ZOOM, MAX_ZOOM);
    this.centre(held);
    this.pan(left - this.width / 2, top - this.height / 2);
  },

  /**
   * Shows all of one or more points, with room for their names.
   * @param {Point[]} points
   */
  fit(points, maxZoom = MAX_FIT_ZOOM) {
    const [{ x: west, y: north }, { x: east, y: south }] = corners(points);
    const scale = Math.min((0.62 * this.width) / (east - west), (0.7 * this.height) / (south - north));
    this.zoom = clamp(Math.log2(scale / TILE_PX), MIN_ZOOM, maxZoom);
    this.centre({ x: (west + east) / 2, y: (north + south) / 2 });
  },
};
