// Where each member stands in the crew, and what can be done about it.

import { askGravely } from "../ask.js";
import { $, fill, list, mark, show } from "../dom.js";
import { isolate, join } from "../format.js";
import { post } from "../node.js";
import { state, watch, weLead } from "../state.js";
import { removeMember } from "./handover.js";

/** @type {Record<string, (member: Member) => unknown>} */
const actions = {
  away: ({ id }) => post("crew/away", { name: id }),
  remove: removeMember,
  async appoint({ id, name }) {
    const question = `Make ${isolate(name)} a lead? A lead can remove anyone, and stays one until it is removed.`;
    if (await askGravely(question, "Make lead")) await post("crew/lead", { name: id });
  },
  async follow({ id, name }) {
    const question = `Have this node follow ${isolate(name)}, in place of any other lead? It can then change this node's secret.\n\n` +
      "This is for a crew that has no lead, has lost its only one, or has split. Do the same on every node.";
    if (await askGravely(question, "Follow")) await post("crew/follow", { name: id });
  },
};

/** @param {Member} m */
function standing(m) {
  if (m.state === "removed") return "";
  if (m.needs_invite) return "Cannot follow: needs a new invite";
  if (m.old_release) return m.followed ? "Needs an upgrade to follow the next secret" : "Cannot follow: needs an upgrade";
  return m.followed ? "Has the current secret" : "Has not followed yet";
}

/**
 * A removed member can be followed only if the crew has split, of which the node warns.
 * @param {Member} m
 */
const canFollow = (m) => (m.state === "removed" ? state.status.warnings.length > 0 : state.crew.some((other) => other.lead !== (other === m)));

const drawRows = list($("members"), {
  template: "member-row",
  key: (m) => m.id,
  actions,
  draw(row, m) {
    const removed = m.state === "removed";
    const governed = weLead() && !m.ours && !removed;
    mark(row, { removed, away: m.state === "away", behind: !m.followed || m.old_release });
    fill(row, {
      name: m.name,
      role: join([m.ours && "this node", m.lead && "lead", m.state !== "active" && m.state]),
      standing: standing(m),
      id: `id ${m.id}`,
      away: !m.ours && m.state === "active" && "Mark away",
      appoint: governed && !m.lead && "Make lead…",
      follow: canFollow(m) && "Follow as lead…",
      remove: governed && "Remove…",
    });
  },
});

watch(() => {
  if (state.tab !== "manage") return;
  const staying = state.crew.filter((m) => m.state !== "removed");
  show($("followed"), `${staying.filter((m) => m.followed).length} of ${staying.length} known to have the secret`);
  $("leaderless").hidden = state.crew.some((m) => m.lead);
  drawRows(state.crew);
});
