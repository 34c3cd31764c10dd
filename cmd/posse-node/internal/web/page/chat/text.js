// How a text looks, in the log and in a past operation.

import { fill, mark } from "../dom.js";
import { clock, isolate } from "../format.js";
import { bareName, fullName, guestText } from "../guests/name.js";
import { state } from "../state.js";

/** @param {Message} m */
export const isPrivate = (m) => m.to !== null && !m.to_guests;

/** @param {Message} m */
export const authorOf = (m) => ({ id: m.from_id, name: m.from, guest: m.guest });

/**
 * Whom a private text is for, and that person's row if there is one.
 * @param {Message} m
 */
export function recipientOf(m) {
  const person = state.people.find((p) => p.id === m.to_id);
  return { person, name: isolate(fullName({ name: m.to ?? "", guest: person?.guest })) };
}

/**
 * A text to one guest may go on a channel that others read.
 * @param {Message} m
 */
function audience(m) {
  if (!isPrivate(m)) return m.to_guests && "to all guests and the crew";
  const { person, name } = recipientOf(m);
  return person?.guest ? `to ${name}` : `only to ${m.ours ? name : "you"}`;
}

/**
 * Draws a text in a message-row, with any more of the row's slots.
 * @type {(row: HTMLElement, message: Message, more?: Record<string, Words>) => void}
 */
export function drawText(row, m, more) {
  mark(row, { ours: m.ours, delivered: m.delivered });
  fill(row, {
    from: bareName(authorOf(m)),
    guest: guestText(authorOf(m)),
    removed: m.from_removed && "removed member",
    late: m.late && "late, from a past operation",
    to: audience(m),
    time: clock(m.time),
    text: m.text,
    ...more,
  });
}
