// Asks the browser where the phone is.

const ASK_MS = 20_000; // A still phone fires no events, so it is asked after this long without one.
const OPTIONS = { enableHighAccuracy: true };

/** @type {number | null} */
let watcher = null;
let askedAt = 0;
/** @type {{level: number} | undefined} */
let battery;
navigator.getBattery?.().then((manager) => (battery = manager), () => {});

/** The latest fix, when the browser gave it, and whether its user has refused to. */
export const located = { fix: /** @type {Fix | null} */ (null), at: 0, denied: false };

/** @param {GeolocationPosition} position */
function take({ coords, timestamp }) {
  located.at = askedAt = Date.now();
  // There is no altitude: on Android a browser's is not above sea level.
  located.fix = {
    lat: coords.latitude,
    lon: coords.longitude,
    time: new Date(timestamp).toISOString(),
    accuracy_m: coords.accuracy,
    speed_mps: coords.speed ?? undefined,
    course_deg: coords.speed ? coords.heading ?? undefined : undefined,
    battery_pct: battery && Math.round(battery.level * 100),
  };
}

/** @param {GeolocationPositionError} error */
function fail({ code, PERMISSION_DENIED }) {
  located.at = 0;
  located.denied = code === PERMISSION_DENIED;
  if (located.denied) stopLocating();
}

/** Keeps fixes coming, if it is called often. After a refusal it asks no more until located.denied is cleared. */
export function locate() {
  if (located.denied || Date.now() - askedAt < ASK_MS) return;
  askedAt = Date.now();
  if (watcher === null) watcher = navigator.geolocation.watchPosition(take, fail, OPTIONS);
  else navigator.geolocation.getCurrentPosition(take, () => {}, { ...OPTIONS, timeout: ASK_MS });
}

export function stopLocating() {
  if (watcher !== null) navigator.geolocation.clearWatch(watcher);
  [watcher, askedAt] = [null, 0];
}
