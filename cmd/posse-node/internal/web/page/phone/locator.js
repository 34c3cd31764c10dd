// Asks the browser where the phone is.

// A still phone fires no events, so after this long without one the watch begins again, which asks for a fix.
// While there is a watch, Chromium's getCurrentPosition only waits for its next event.
const ASK_MS = 20_000;

/** @type {number | null} */
let watcher = null;
let askAt = 0; // A watch that has not answered is left alone: the GPS may be starting, or the user being asked.
/** @type {{level: number} | undefined} */
let battery;
navigator.getBattery?.().then((manager) => (battery = manager), () => {});

/** The latest fix, when the browser first gave it, and whether its user has refused to. */
export const located = { fix: /** @type {Fix | null} */ (null), at: 0, denied: false };

/** @param {GeolocationPosition} position */
function take({ coords, timestamp }) {
  askAt = Date.now() + ASK_MS;
  const time = new Date(timestamp).toISOString();
  if (time === located.fix?.time) return;
  located.at = Date.now();
  // There is no altitude: on Android a browser's is not above sea level.
  located.fix = {
    lat: coords.latitude,
    lon: coords.longitude,
    time,
    accuracy_m: coords.accuracy,
    speed_mps: coords.speed ?? undefined,
    course_deg: coords.speed ? coords.heading ?? undefined : undefined,
    battery_pct: battery && Math.round(battery.level * 100),
  };
}

/** @param {GeolocationPositionError} error */
function fail({ code, PERMISSION_DENIED }) {
  askAt = Date.now() + ASK_MS;
  located.at = 0;
  located.denied = code === PERMISSION_DENIED;
  if (located.denied) stopLocating();
}

/** Keeps fixes coming, if it is called often. After a refusal it asks no more until located.denied is cleared. */
export function locate() {
  if (located.denied || Date.now() < askAt) return;
  stopLocating();
  askAt = Infinity;
  watcher = navigator.geolocation.watchPosition(take, fail, { enableHighAccuracy: true });
}

export function stopLocating() {
  if (watcher !== null) navigator.geolocation.clearWatch(watcher);
  [watcher, askAt] = [null, 0];
}
