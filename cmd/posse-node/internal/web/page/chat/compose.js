// Writes a text. The draft outlives a reload, and stays until the node has it.

import { askWhich } from "../ask.js";
import { $, offer, onSubmit, reasonOf, show } from "../dom.js";
import { isolate } from "../format.js";
import { isBridged } from "../guests/heard.js";
import { fullName } from "../guests/name.js";
import { kept } from "../kept.js";
import { post, Refusal } from "../node.js";
import { hasHeard, state, watch } from "../state.js";
import { openTab } from "../tabs.js";
import { role } from "../token.js";
import { strays } from "./history.js";
import { authorOf, isPrivate } from "./text.js";

const MAX_TEXT_BYTES = 1000;

/** @typedef {{id: string, name: string, guest?: Network | null}} Recipient */
/** @type {Recipient} */
const CREW = { id: "", name: "the whole crew" };
const GUESTS = { id: "guests", name: "All guests" };

// The key names this text to this recipient, so that the node takes it once
// however often it is sent. chosenAt is the last_seq at which someone chose to.
const stored = kept("draft", { text: "", to: CREW, chosenAt: 0, key: "" });
let draft = stored.get();

/** @param {Partial<typeof draft>} fields */
function edit(fields) {
  stored.set((draft = { ...draft, ...fields }));
  draw();
}

/** @param {Recipient} to */
const choose = ({ id, name, guest }) => edit({ to: { id, name, guest }, chosenAt: state.last_seq, key: id === draft.to.id ? draft.key : "" });

/** @param {Person} p */
export const canWriteTo = (p) => role !== "watcher" && p.id !== state.status.user.id && !p.reported_by;

/** Whoever was chosen stays on offer. Falling back to the crew would make a private text public. */
function recipients() {
  const people = state.people.filter(canWriteTo);
  const all = [CREW, ...people.filter((p) => !p.guest), ...(isBridged() ? [GUESTS] : []), ...people.filter((p) => p.guest)];
  return all.some(({ id }) => id === draft.to.id) ? all : [...all, draft.to];
}

/** Who reads the draft, where guests make that less than plain. */
function readers() {
  if (draft.to.id === GUESTS.id) return "The whole crew reads it too.";
  if (draft.to.guest) return "Not private: its bridge, and perhaps other guests, can read it.";
  return draft.to.id === CREW.id && isBridged() && "Guests do not read this.";
}

/** What travels in the text, before its words. */
function preamble() {
  const signature = role === "phone" && hasHeard() ? `${state.status.user.name}: ` : "";
  return signature + (draft.to.id === GUESTS.id ? "To guests: " : "");
}

function draw() {
  offer($("to"), recipients().map((to) => [to.id, fullName(to)]), draft.to.id);
  show($("readers"), readers());
  if ($("text").value !== draft.text) $("text").value = draft.text;
  $("compose").classList.toggle("private", draft.to.id !== CREW.id && draft.to.id !== GUESTS.id && !draft.to.guest);
  const room = MAX_TEXT_BYTES - new TextEncoder().encode(preamble() + draft.text).length;
  show($("room"), room < 100 && (room < 0 ? `${-room} bytes too long` : `${room} bytes left`));
}
draw();
watch(() => state.tab === "chat" && draw());

/** @param {Recipient} to */
export function writeTo(to) {
  openTab("chat");
  choose(to);
  $("text").focus();
}

$("to").onchange = () => choose(recipients().find(({ id }) => id === $("to").value) ?? draft.to);
$("text").oninput = () => edit({ text: $("text").value, key: "" });

/**
 * A text may be the reply to a private one that has come since we last wrote or
 * chose a recipient. Only its writer knows, and so is asked.
 * @returns {Promise<boolean>} whether to send it
 */
async function confirmRecipient() {
  const chosenAt = draft.chosenAt > state.last_seq ? 0 : draft.chosenAt;
  const since = [...strays(), ...state.messages].filter((m) => m.seq > chosenAt && (m.ours || isPrivate(m)));
  const last = since.sort((a, b) => a.seq - b.seq).at(-1);
  if (!last || last.ours || last.from_id === draft.to.id) return true;
  const [from, to] = [authorOf(last), draft.to].map(fullName).map(isolate);
  const answer = await askWhich(`${from} wrote only to you. Who is this for?`, `Only ${from}`, `Send to ${to}`);
  if (answer) choose(answer === "yes" ? authorOf(last) : draft.to);
  return answer !== "";
}

// Plain HTTP has no crypto.randomUUID.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

let sent = () => {};

/** @param {() => void} listener */
export const onSent = (listener) => (sent = listener);

onSubmit($("compose"), async () => {
  if (!draft.key && !(await confirmRecipient())) return;
  edit({ key: draft.key || newKey() });
  const { to, text, key } = draft;
  show($("unsent"), "");
  try {
    await post("messages", { to: to.id, texts: [text] }, { "Idempotency-Key": key });
  } catch (error) {
    const advice = `${reasonOf(error)} Send it again: it will not arrive twice.`;
    return show($("unsent"), error instanceof Refusal ? `Not sent: ${error.message}` : advice);
  }
  // Only now is it safe on the node's disk. What was typed meanwhile stays.
  edit({ text: draft.text.replace(text, ""), key: "" });
  sent();
});
