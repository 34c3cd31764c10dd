// The log: everything that happened, oldest first.

import { $, fill, list, show } from "../dom.js";
import { clock, isolate } from "../format.js";
import { poll } from "../poll.js";
import { onOperation, state } from "../state.js";
import { openTab } from "../tabs.js";

const PAGE = 200;

/** @type {Record<string, string>} */
const KINDS = { call: "SOS", answer: "SOS answered", cancel: "SOS ended" };

const scroller = $("record");
/** @type {Entry[] | null} It is null until the node has answered. */
let entries = null;
let first = 0; // of those that are shown

const drawRows = list($("entries"), {
  template: "entry-row",
  key: (/** @type {Entry & {index: number}} */ entry) => String(entry.index),
  draw: (row, { time, kind, from, to, text }) => fill(row, {
    time: clock(time) || "time unknown",
    who: to ? `${isolate(from)} to ${isolate(to)}` : isolate(from),
    kind: KINDS[kind] ?? kind,
    text,
  }),
});

function draw() {
  drawRows((entries ?? []).map((entry, index) => ({ ...entry, index })).slice(first));
  $("record-earlier").hidden = first === 0;
  show($("record-empty"), entries ? entries.length === 0 && "Nothing was logged in this time." : "Asking the node…");
}

function clear() {
  [entries, first] = [null, 0];
  draw();
}
onOperation(clear);

poll("log", {
  subject: () => state.tab === "record",
  news: () => String([state.last_seq, state.people.map((p) => p.sos), [...state.markers, ...state.plan].map(({ time }) => time)]),
  restMs: [1000, 30_000],
  quietMs: 15_000,
  take(json) {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 2;
    const all = /** @type {Entry[]} */ (JSON.parse(new TextDecoder().decode(json)));
    if (!entries || first >= all.length) first = Math.max(0, all.length - PAGE);
    entries = all;
    draw();
    if (atEnd) scroller.scrollTop = scroller.scrollHeight;
  },
});

$("record-earlier").onclick = () => {
  const below = scroller.scrollHeight - scroller.scrollTop;
  first = Math.max(0, first - PAGE);
  draw();
  scroller.scrollTop = scroller.scrollHeight - below;
};

$("open-record").onclick = () => {
  clear();
  openTab("record");
  scroller.focus();
};
$("record-back").onclick = () => openTab("markers");
