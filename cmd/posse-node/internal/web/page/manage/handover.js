// Changes the crew's secret, once the lead has seen who will get the new one.

import { askFor, askGravely } from "../ask.js";
import { toast } from "../dom.js";
import { isolate } from "../format.js";
import { get, post } from "../node.js";

/**
 * @param {string} route
 * @param {"remove" | "operation"} what
 * @param {string} name
 * @param {{question: string, yes: string}} words
 */
async function handOver(route, what, name, { question, yes }) {
  /** @type {Handover} */
  const { recipients, effects } = await get(`crew/handover?${new URLSearchParams({ [what]: name })}`);
  if (!(await askGravely(`${question} This cannot be undone, and old invites will no longer work.`, yes, effects))) return;
  await post(route, { name, recipients });
  toast("The crew has a new secret, and old invites no longer work. The list of members shows who has followed.");
}

/** @param {Member} member */
export const removeMember = ({ id, name }) =>
  handOver("crew/remove", "remove", id, { question: `Remove ${isolate(name)} from the crew?`, yes: "Remove" });

export const beginOperation = () => askFor("What is the new operation called?", "Next", { text: "" }, (name) =>
  handOver("operations", "operation", name, { question: `Start “${isolate(name)}”, with a clean map and chat for everyone?`, yes: "Start" }));
