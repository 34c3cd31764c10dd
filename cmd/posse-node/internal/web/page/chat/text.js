// How a text looks, in the log and in a past operation.

import { fill, mark } from "../dom.js";
import { clock, isolate } from "../format.js";

/**
 * Draws a text in a message-row, with any more of the row's slots.
 * @type {(row: HTMLElement, message: Message, more?: Record<string, Words>) => void}
 */
export function drawText(row, m, more) {
  mark(row, { ours: m.ours, delivered: m.delivered });
  fill(row, {
    from: m.from,
    removed: m.from_removed && "removed member",
    late: m.late && "late, from a past operation",
    to: m.to && `only to ${m.ours ? isolate(m.to) : "you"}`,
    time: clock(m.time),
    text: m.text,
    ...more,
  });
}
