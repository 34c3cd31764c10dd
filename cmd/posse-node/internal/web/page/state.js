// What the page knows. Every view draws itself from this, and from nothing else.

export const state = {
  // As the node last told them. Status is null until it has.
  status: null,
  people: [],
  markers: [],
  messages: [],

  lost: false,
  tab: "crew",
  selected: null, // the key of a person or a marker
  holder: localStorage.holder, // the id of whoever has this device
};

const views = [];
let elapsed = 0; // the silence, as of this drawing

/** Calls draw after each change, and once a second so that ages tick. */
export const watch = (draw) => views.push(draw);

export function change(fields) {
  Object.assign(state, fields);
  if (!state.status) return;
  elapsed = silence();
  for (const draw of views) {
    try {
      draw();
    } catch (error) {
      reportError(error); // A fault in one view must not keep the alarm from sounding.
    }
  }
}
setInterval(change, 1000);

let told = { steady: 0, wall: 0 };

/** Takes an event from the node. */
export function hear(event) {
  told = { steady: performance.now(), wall: Date.now() };
  change({ ...event, lost: false });
}

/**
 * Seconds since the node last spoke. The steady clock stops while a phone
 * sleeps and the wall clock can be set back, so the longer count is taken.
 */
export const silence = () => Math.max(performance.now() - told.steady, Date.now() - told.wall) / 1000;

/** Brings one of the node's ages up to now. Unknown stays null. */
export const aged = (seconds) => (seconds === null ? null : seconds + elapsed);

/** The age of one of the node's own times. */
export const since = (time) => aged((Date.parse(state.status.clock.date ?? state.status.clock.machine) - Date.parse(time)) / 1000);

/** Whoever has this device: the node's member, or one of its trackers. */
export const me = () => state.people.find((p) => p.ours && p.id === state.holder) ?? state.people[0];

/** Identifies a person or a marker. */
export const keyOf = (thing) => thing.id ?? `marker ${thing.name}`;
