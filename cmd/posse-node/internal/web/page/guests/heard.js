// Keeps the owner's list of guests, which is in no event.

import { poll } from "../poll.js";
import { change, hasHeard, onOperation, state } from "../state.js";
import { role } from "../token.js";

/** @type {Guest[]} */
let heard = [];
onOperation(() => (heard = []));

/** Whether any member is known to bridge for guests. */
export const isBridged = () => hasHeard() && Object.keys(state.status.bridged_by).length > 0;

/** Whether this user has guests to look after. */
export const hosts = () => role === "owner" && (isBridged() || state.status.bridges.length > 0 || state.people.some((p) => p.guest));

export const guests = () => (hosts() ? heard : []);

/** @param {Guest} guest */
export const waits = ({ admitted, ignored }) => !admitted && !ignored;

/** Those who have called for help, and wait to be admitted. */
export const waitingCallers = () => guests().filter((guest) => guest.calling);

export const askForGuests = poll("guests", {
  subject: () => hosts() && [state.tab === "guests", state.status.warnings], // A waiting guest's call changes the warnings.
  news: () => String(state.tab === "guests" && performance.now()),
  restMs: [2000, 30_000],
  quietMs: 15_000,
  take(json) {
    heard = JSON.parse(new TextDecoder().decode(json));
    change();
  },
});
