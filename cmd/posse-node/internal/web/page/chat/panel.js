// Texts to the crew and to one person, and how far each of ours has got.
// A text is read once it has been on the screen.

import { $, attempt, list, show } from "../dom.js";
import { names } from "../format.js";
import { isPhone } from "../person.js";
import { change, state, watch } from "../state.js";
import { role } from "../token.js";
import { onSent, writeTo } from "./compose.js";
import { fetchEarlier, forget, hasEarlier, history, isNew, strays } from "./history.js";
import { awaitsShowing, markShown } from "./shown.js";
import { authorOf, drawText, isPrivate, recipientOf } from "./text.js";
import { markRead, unread } from "./unread.js";

const END_PX = 24; // how near the end counts as being there

const log = $("log");

/** @type {{row: HTMLElement, item: Message}[]} */
let rows = [];

// The log follows new texts until a person scrolls up. A change of size is not that.
let following = true;
let top = 0;

/**
 * Says no more than the node knows: a carrier's copy is not a delivery, and nor is a hub's.
 * @param {Message} message
 */
function progress(message) {
  if (message.delivered || message.shown) return arrival(message);
  const line = holders(message);
  return message.at_hub ? { ...line, state: `At a hub · ${line.state}` } : line;
}

/** @param {Message} message */
function arrival(message) {
  if (message.to_guests) return { state: "✓ Delivered to the crew", names: "Guests do not confirm it" };
  if (!message.to) return { state: "✓ Delivered to everyone" };
  const { person, name } = recipientOf(message);
  if (message.shown) return { state: `✓✓ ${person?.guest ? "Passed on" : "Shown"} to ${name}` };
  if (person?.guest) return { state: "✓ At the bridge", names: `Not yet passed on to ${name}` };
  if (person && isPhone(person)) return { state: `✓ Delivered to the node of ${name}`, names: "Not yet shown on the phone" };
  return { state: `✓ Delivered to ${name}` };
}

/** @param {Message} message */
function holders(message) {
  const { held_by: held, missing } = message;
  if (held.length === 0) return { state: "Waiting", names: "Nobody else is known to have it yet" };
  if (isPrivate(message)) return { state: `Waiting for ${recipientOf(message).name}`, names: `Held by ${names(held)}` };
  return { state: `Held by ${held.length} of ${held.length + missing.length}`, names: `Missing: ${names(missing)}` };
}

/** @param {HTMLElement} parent */
const messageList = (parent) => list(parent, {
  template: "message-row",
  key: (/** @type {Message} */ m) => m.id,
  actions: { reply: (m) => writeTo(authorOf(m)) },
  draw(row, m) {
    drawText(row, m, {
      fresh: isNew(m) && "new",
      reply: (isPrivate(m) || m.guest) && role !== "watcher" && !m.ours && !m.from_removed && "Reply",
      ...(m.ours && progress(m)),
    });
  },
});
const [drawStrays, drawRun] = [$("strays"), $("messages")].map(messageList);

function noticeScroll() {
  following = log.scrollHeight - log.scrollTop - log.clientHeight < END_PX || (following && log.scrollTop >= top);
}

function drawLog() {
  noticeScroll(); // Its event may be yet to come.
  const run = history();
  rows = [...drawStrays(strays()), ...drawRun(run)];
  $("no-messages").hidden = run.length > 0;
  $("earlier").hidden = !hasEarlier();
  settle();
}

/** The rows of the unread texts, from the top. */
function unreadRows() {
  const ids = new Set(unread().map((m) => m.id));
  return rows.filter(({ item }) => ids.has(item.id));
}

/**
 * The texts of those rows that a person can now read.
 * @param {typeof rows} some
 */
function onScreen(some) {
  if (document.hidden || $("ask").open) return [];
  const frame = log.getBoundingClientRect();
  return some.filter(({ row }) => {
    const box = row.getBoundingClientRect();
    const inSight = Math.min(box.bottom, frame.bottom) - Math.max(box.top, frame.top);
    return inSight > Math.max(END_PX, 0.9 * Math.min(box.height, frame.height));
  }).map(({ item }) => item);
}

/** Keeps to the end if the log is following, and marks what is in sight as read and as shown. */
function settle() {
  if (following) log.scrollTop = log.scrollHeight;
  top = log.scrollTop;

  const read = onScreen(unreadRows());
  if (read.length > 0) markRead(read);
  const shown = onScreen(rows.filter(({ item }) => awaitsShowing(item)));
  if (shown.length > 0) markShown(shown);
  drawCount();
}

function drawCount() {
  const count = unread().length;
  show($("unread"), count);
  show($("next-unread"), `Show ${count} unread`);
  $("unseen").hidden = count === 0;
}

log.onscroll = () => {
  noticeScroll();
  settle();
};
new ResizeObserver(settle).observe(log);

onSent(() => {
  following = true;
  settle();
});

$("next-unread").onclick = () => {
  following = false;
  unreadRows()[0]?.row.scrollIntoView({ block: "start" });
  settle();
};

$("all-read").onclick = () => {
  markRead(unread());
  change();
};

$("earlier").onclick = () => attempt(async () => {
  await fetchEarlier();
  const below = log.scrollHeight - log.scrollTop;
  following = false;
  drawRun(history());
  log.scrollTop = log.scrollHeight - below;
  change();
  log.focus();
});

watch(() => {
  if (state.tab === "chat") return drawLog();
  [following, top] = [true, 0];
  forget();
  drawCount();
});
