// The worker that paints trails. It is sent new trails, or a view to paint.

import { project, wrap } from "../geo.js";

// Older stretches are fainter and thinner.
const FADES = [
  { untilS: 15 * 60, alpha: 0.9, width: 3 },
  { untilS: 60 * 60, alpha: 0.65, width: 2.5 },
  { untilS: 4 * 60 * 60, alpha: 0.45, width: 2 },
  { untilS: Infinity, alpha: 0.3, width: 1 },
];
const MIN_STEP_PX = 2;

let latest = Promise.resolve({ trails: [], time: 0 });

async function parse(json) {
  const trails = JSON.parse(await json.text()).map(({ id, segments }) => ({
    id,
    segments: segments.map((points) => points.map(([lat, lon, age]) => ({ ...project({ lat, lon }), age }))),
  }));
  return { trails, time: Date.now() };
}

onmessage = async ({ data: { json, view, colours, neutral, selected } }) => {
  if (json) {
    latest = parse(json);
    return;
  }
  const { trails, time } = await latest;
  const canvas = new OffscreenCanvas(view.width * view.density, view.height * view.density);
  const pen = canvas.getContext("2d");
  pen.scale(view.density, view.density);
  pen.translate(view.width / 2, view.height / 2);
  pen.lineJoin = "round";

  const someone = trails.some((trail) => trail.id === selected);
  for (const { id, segments } of trails) {
    pen.strokeStyle = colours.get(id) ?? neutral; // an imported track is nobody's
    const paths = trace(segments, view, (Date.now() - time) / 1000);
    FADES.forEach(({ alpha, width }, i) => {
      pen.globalAlpha = id === selected ? Math.sqrt(alpha) : someone ? alpha / 3 : alpha;
      pen.lineWidth = id === selected ? width + 1.5 : width;
      pen.stroke(paths[i]);
    });
  }
  const picture = canvas.transferToImageBitmap();
  postMessage({ view, picture }, [picture]);
};

/** Returns a path for each fade, without what is off the picture or too small to see. */
function trace(segments, view, elapsedS) {
  const paths = FADES.map(() => new Path2D());
  const beyond = (a, b, size) => Math.min(a, b) > size / 2 || Math.max(a, b) < -size / 2;
  for (const points of segments) {
    let x = wrap(points[0].x - view.x) * view.scale;
    let y = (points[0].y - view.y) * view.scale;
    let open = null;
    for (const point of points) {
      const toX = x + wrap(point.x - view.x - x / view.scale) * view.scale;
      const toY = (point.y - view.y) * view.scale;
      if (Math.abs(toX - x) + Math.abs(toY - y) < MIN_STEP_PX) continue;
      const hidden = beyond(x, toX, view.width) || beyond(y, toY, view.height);
      const path = hidden ? null : paths[FADES.findIndex((fade) => point.age + elapsedS < fade.untilS)];
      if (path !== open) path?.moveTo(x, y);
      path?.lineTo(toX, toY);
      [x, y, open] = [toX, toY, path];
    }
  }
  return paths;
}
