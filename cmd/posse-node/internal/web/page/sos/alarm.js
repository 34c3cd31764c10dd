// Shows every SOS, and sounds until a person somewhere in the crew answers it.

import { ask, askFor } from "../ask.js";
import { $, fill, label, list, mark, show } from "../dom.js";
import { clock, count, isolate, join, names } from "../format.js";
import { fullName } from "../guests/name.js";
import { kept } from "../kept.js";
import { reveal } from "../map/map.js";
import { post } from "../node.js";
import { doubtText, fixText, isPlaced, isSelf, rangeTo } from "../person.js";
import { coordinates } from "../position.js";
import { change, me, state, watch, weLead } from "../state.js";
import { role } from "../token.js";
import { sound } from "./siren.js";

// Calls beyond these are named on one line, so that the map stays in sight.
const roomy = matchMedia("(min-width: 720px) and (min-height: 600px)");
const room = () => (roomy.matches ? 2 : 1);
let unfolded = false;

/** The calls that have been silenced here. Only one who cannot answer may do that. */
const hushed = new Set();

/** A reason that has been typed for a call, and has not reached the node. */
const unsent = kept("reason", { call: "", text: "" });

/** @param {Person} p */
const isCaller = (p) => p === me() || (role === "owner" && isSelf(p));
/** @param {Person} p */
const canAnswer = (p) => role !== "watcher" && !isCaller(p);
/** @param {Caller} p */
const isLoud = (p) => p.sos === "raised" && !hushed.has(p.sos_call.id);

/** @param {Person} p */
export const canClose = (p) => p.sos !== null && !p.ours && weLead();

/** @param {Person} caller */
export function closeCall(caller) {
  const { id, sos_call: call } = caller;
  const question = `End the SOS of ${isolate(fullName(caller))} for the whole crew? Do this only if they cannot end it themselves. Say why:`;
  return askFor(question, "Close the call", { text: "", optional: true }, async (reason) => {
    const now = state.people.find((p) => p.id === id)?.sos_call;
    if (now && now.id !== call?.id) throw new Error("They have called again. Go back, and read the new call first.");
    await post("sos/close", { name: id, reason });
  });
}

/** @type {Record<string, (p: Caller) => unknown>} */
const actions = {
  answer: (p) => post("sos/answer", { name: p.id, call: p.sos_call.id }),
  show: reveal,
  close: closeCall,
  hush(p) {
    hushed.add(p.sos_call.id);
    change();
  },
  explain({ id, sos_call: call }) {
    const field = {
      text: (unsent.get().call === call.id ? unsent.get() : call).text,
      typed: (/** @type {string} */ text) => unsent.set({ call: call.id, text }),
    };
    return askFor("What is wrong? This sounds the alarm again.", "Send", field, (text) => post("sos", { name: id, text }));
  },
  async cancel(p) {
    if (await ask(`Tell the crew that ${isolate(fullName(p))} no longer needs help?`, "End the SOS")) await post("sos/cancel", { name: p.id });
  },
};

/** @param {Caller} p */
function title(p) {
  const whose = p === me() ? "Your SOS" : `SOS from ${isolate(fullName(p))}`;
  if (p.sos === "answered") return `${whose}: answered by ${names(p.sos_call.answered_by)}`;
  return isCaller(p) ? `${whose}: no answer yet` : whose;
}

/**
 * How far a call has come. A node that holds it sounds, but nobody need be near it.
 * @param {Call} call
 */
function reach({ held_by: held, missing }) {
  if (held.length === 0) return "No other node is known to have it yet";
  return join([`Held by ${names(held)}`, missing.length > 0 && `Missing: ${names(missing)}`]);
}

/** @param {Caller} p */
function where(p) {
  const { time, position_from: phone } = p.sos_call;
  const stand = phone && `position of ${isolate(phone)}`;
  return join([clock(time), rangeTo(p), isPlaced(p) && coordinates(p), doubtText(p), stand, fixText(p)]);
}

const drawRows = list($("alarms"), {
  template: "alarm-row",
  key: (p) => `${p.id} ${p.sos_call.id}`,
  actions,
  draw(row, p) {
    const raised = p.sos === "raised";
    mark(row, { raised });
    fill(row, {
      title: title(p),
      text: p.sos_call.text,
      where: where(p),
      reach: p.ours && reach(p.sos_call),
      answer: raised && canAnswer(p) && "Answer",
      show: isPlaced(p) && p !== me() && "Show",
      explain: p === me() && "Say why",
      hush: isLoud(p) && !canAnswer(p) && "Quiet",
      cancel: (role === "owner" ? p.ours : p === me()) && "End",
      close: !raised && canClose(p) && "Close the call…",
    });
  },
});

/** @param {Caller[]} folded */
function summary(folded) {
  const each = folded.map((p) => isolate(fullName(p)) + (p.sos === "answered" ? " (answered)" : ""));
  return `${count(folded.length, "more call")}: ${each.join(", ")}`;
}

$("more-alarms").onclick = () => {
  unfolded = !unfolded;
  change();
};

watch(() => {
  // First come the calls that wait for an answer from here, and then our own.
  const rank = (/** @type {Person} */ p) => (isCaller(p) ? 1 : p.sos === "raised" ? 0 : 2);
  const callers = /** @type {Caller[]} */ (state.people.filter((p) => p.sos_call)).sort((a, b) => rank(a) - rank(b));
  sound(!state.refused && callers.some(isLoud));

  const folded = callers.slice(room());
  unfolded &&= folded.length > 0;
  drawRows(unfolded ? callers : callers.slice(0, room()));
  show($("more-alarms"), folded.length > 0 && (unfolded ? "Show fewer calls" : summary(folded)));
  label($("more-alarms"), "aria-expanded", unfolded);
  mark($("more-alarms"), { raised: folded.some((p) => p.sos === "raised") });

  const raised = callers.filter((p) => p.sos === "raised").map(fullName);
  mark(document.body, { alarmed: raised.length, unfolded });
  const usual = state.status.store_error ? "Disk failing" : isolate(state.status.user.name);
  document.title = raised.length ? `SOS: ${names(raised)}` : `${usual} · posse`;
});
