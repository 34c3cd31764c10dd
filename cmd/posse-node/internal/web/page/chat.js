// Texts to the crew and to one member, and how far each of ours has got.

import { $, attempt, fill, list, mark, offer, onSubmit, show } from "./dom.js";
import { clock } from "./format.js";
import { get, post } from "./node.js";
import { state, watch } from "./state.js";
import { openTab } from "./tabs.js";

const MAX_TEXT_BYTES = 1000;
const LATEST = 200; // how many messages an event holds

let earlier = null; // every message, as of when someone asked for them
let read = new Set(JSON.parse(localStorage.read ?? "[]"));
let drawn = null;

/** Says no more than the node knows: a carrier's copy is not a delivery. */
function progress({ to, held_by: held, missing, delivered }) {
  if (delivered) return { state: to ? `✓ Delivered to ${to}` : "✓ Delivered to everyone" };
  if (held.length === 0) return { state: "Waiting", names: "Nobody else is known to have it yet" };
  if (to) return { state: `Waiting for ${to}`, names: `Held by ${held.join(", ")}` };
  return { state: `Held by ${held.length} of ${held.length + missing.length}`, names: `Missing: ${missing.join(", ")}` };
}

const drawRows = list($("messages"), {
  template: "message-row",
  key: (m) => m.id,
  draw(row, m) {
    mark(row, { ours: m.ours, delivered: m.delivered });
    fill(row, {
      from: m.from,
      to: m.to && (m.ours ? `only to ${m.to}` : "only to you"),
      time: clock(m.time),
      text: m.text,
      ...(m.ours && progress(m)),
    });
  },
});

function drawLog() {
  const log = $("log");
  const atEnd = drawn === null || log.scrollHeight - log.scrollTop - log.clientHeight < 60;
  drawn = state.messages;
  // If more came at once than an event holds, joining the two would hide a hole.
  if (!earlier?.some((m) => m.id === drawn[0]?.id)) earlier = null;
  if (earlier) {
    const latest = new Set(drawn.map((m) => m.id));
    earlier = [...earlier.filter((m) => !latest.has(m.id)), ...drawn];
  }
  drawRows(earlier ?? drawn);
  $("no-messages").hidden = drawn.length > 0;
  $("earlier").hidden = earlier !== null || drawn.length < LATEST;
  if (atEnd) log.scrollTop = log.scrollHeight;

  read = new Set(drawn.map((m) => m.id));
  localStorage.read = JSON.stringify([...read]);
}

function drawRecipients() {
  // A chosen name stays on offer even when it changes, as it does when a
  // namesake joins. Falling back to the crew would make a private text public.
  const members = state.people.filter((p) => !p.ours && !p.owner).map((p) => p.name);
  const names = new Set([...members, $("to").value].filter(Boolean));
  offer($("to"), [["", "the whole crew"], ...[...names].map((name) => [name, name])]);
}

watch(() => {
  if (state.tab !== "chat") {
    drawn = null;
  } else {
    drawRecipients();
    if (drawn !== state.messages) drawLog();
  }
  show($("unread"), state.messages.filter((m) => !m.ours && !read.has(m.id)).length);
});

export function writeTo(name) {
  openTab("chat");
  $("to").value = name;
  $("text").focus();
}

$("earlier").onclick = () => attempt(async () => {
  earlier = await get("messages");
  const log = $("log");
  const below = log.scrollHeight - log.scrollTop;
  drawLog();
  log.scrollTop = log.scrollHeight - below;
  log.focus();
});

$("text").oninput = () => {
  const room = MAX_TEXT_BYTES - new TextEncoder().encode($("text").value).length;
  show($("room"), room < 100 && (room < 0 ? `${-room} bytes too long` : `${room} bytes left`));
};

onSubmit($("compose"), async () => {
  const text = $("text").value;
  await post("messages", { to: $("to").value, texts: [text] });
  // Only now is it safe on the node's disk. What was typed meanwhile stays.
  $("text").value = $("text").value.replace(text, "");
  show($("room"), "");
  $("log").scrollTop = $("log").scrollHeight;
});
