// Shows a draft on the map, with a handle on each corner and in the middle of each side.

import { $ } from "../dom.js";
import { project, unproject } from "../geo.js";
import { between, distance, sidesOf } from "../plan/outline.js";
import { colour } from "../theme.js";
import { camera } from "./camera.js";

/** @import { Draft } from "../plan/draft.js" */

const REACH_PX = 24; // how far from a handle a finger may land
const MIN_SIDE_PX = 3 * REACH_PX; // a shorter side has no room for a handle

const canvas = $("draft");
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * The handles, in pixels. A side's has the index of the corner before it.
 * @param {Draft} draft
 */
function handlesOf(draft) {
  const corners = draft.corners.map((place, index) => {
    const [x, y] = camera.toScreen(project(place));
    return { x, y, index, side: false };
  });
  const sides = sidesOf(corners, draft.kind === "area")
    .flatMap(([a, b], index) => (distance(a, b) < MIN_SIDE_PX ? [] : [{ ...between(a, b), index, side: true }]));
  return { corners, sides };
}

/** @type {(left: number, top: number) => Place} */
const placeAt = (left, top) => unproject(camera.toWorld(left, top));

/**
 * Returns what the fingers do to a draft. A tap adds a corner or chooses one, and a drag moves one.
 * @type {(draft: Draft, changed: () => void) => Tool}
 */
export function toolFor(draft, changed) {
  /** @type {(x: number, y: number) => ReturnType<typeof handlesOf>["corners"][0] | undefined} */
  const handleAt = (x, y) => Object.values(handlesOf(draft)).flat()
    .filter((handle) => distance(handle, { x, y }) < REACH_PX)
    .sort((a, b) => distance(a, { x, y }) - distance(b, { x, y }))[0];
  return {
    tapped(left, top) {
      const handle = handleAt(left, top);
      if (!handle) draft.add(placeAt(left, top));
      else if (handle.side) draft.add(placeAt(handle.x, handle.y), handle.index);
      else draft.chosen = handle.index;
      changed();
    },
    grabbed(fromLeft, fromTop) {
      const handle = handleAt(fromLeft, fromTop);
      let further = false;
      return handle && ((left, top) => {
        const place = placeAt(handle.x + left - fromLeft, handle.y + top - fromTop);
        if (!further) draft.chosen = handle.index;
        if (!further && handle.side) draft.add(place);
        else draft.move(place, further);
        further = true;
        changed();
      });
    },
  };
}

/** @param {Draft | null} draft */
export function drawDraft(draft) {
  canvas.toggleAttribute("hidden", !draft);
  if (!draft) return;
  Object.assign(canvas, { width: camera.width * devicePixelRatio, height: camera.height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [ink, paper] = [colour("plan"), colour("paper")];
  const { corners, sides } = handlesOf(draft);

  const outline = new Path2D();
  for (const { x, y } of corners) outline.lineTo(x, y);
  if (draft.kind === "area") {
    outline.closePath();
    Object.assign(pen, { fillStyle: ink, globalAlpha: 0.12 }).fill(outline);
  }
  Object.assign(pen, { strokeStyle: paper, lineWidth: 6, lineJoin: "round", globalAlpha: 1 }).stroke(outline);
  Object.assign(pen, { strokeStyle: ink, lineWidth: 3 }).stroke(outline);

  for (const { x, y, index, side } of [...sides, ...corners]) {
    const chosen = !side && index === draft.chosen;
    const handle = new Path2D();
    handle.arc(x, y, side ? 7 : chosen ? 11 : 9, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: chosen ? ink : paper }).fill(handle);
    Object.assign(pen, { strokeStyle: chosen ? paper : ink, lineWidth: side ? 1.5 : 3 }).stroke(handle);
    if (side) pen.stroke(new Path2D(`M${x - 4} ${y}h8M${x} ${y - 4}v8`));
  }
}
