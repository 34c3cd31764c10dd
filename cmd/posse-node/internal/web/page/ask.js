// Questions. Unlike confirm() and prompt(), they let alarms go on sounding.

import { $, fill, list, mark, reasonOf, show } from "./dom.js";
import { names } from "./format.js";

const [dialog, field] = [$("ask"), $("ask-answer")];

const drawEffects = list($("ask-effects"), {
  template: "effect-row",
  key: (/** @type {Handover["effects"][0]} */ effect) => effect.text,
  draw: (row, effect) => fill(row, { text: `${effect.text} (${effect.names.length})`, names: names(effect.names) }),
});

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/**
 * A question waits for those before it, so that no answer goes to the wrong one.
 * @typedef {{text: string, optional?: boolean, typed?: (text: string) => void}} Field
 * @typedef {{yes: string, other?: string, effects?: Handover["effects"]}} Form
 * @type {(question: string, form: Form, input?: Field) => Promise<{button: string, text: string}>}
 */
function pose(question, { yes, other, effects }, input) {
  const answer = turn.then(() => new Promise((resolve) => {
    show($("ask-question"), question);
    show($("ask-yes"), yes);
    show($("ask-other"), other);
    Object.assign(field, { hidden: !input, required: Boolean(input && !input.optional), value: input?.text ?? "" });
    field.oninput = () => input?.typed?.(field.value);
    dialog.returnValue = "";
    dialog.onclose = () => resolve({ button: dialog.returnValue, text: field.value });
    drawEffects(effects ?? []);
    mark(dialog, { grave: effects });
    dialog.showModal();
    (effects ? $("ask-question") : input ? field : $("ask-yes")).focus();
  }));
  return (turn = answer);
}

/** @type {(question: string, yes: string) => Promise<boolean>} */
export const ask = async (question, yes) => (await pose(question, { yes })).button === "yes";

/**
 * Asks before what cannot be undone. No button has the focus, so a stray Enter does nothing.
 * @type {(question: string, yes: string, effects?: Handover["effects"]) => Promise<boolean>}
 */
export const askGravely = async (question, yes, effects = []) => (await pose(question, { yes, effects })).button === "yes";

/**
 * Gives "yes" or "other", or "" if the person goes back.
 * @type {(question: string, yes: string, other: string) => Promise<string>}
 */
export const askWhich = async (question, yes, other) => (await pose(question, { yes, other })).button;

/**
 * Asks for a text and uses it. If that fails it asks again, with the reason and
 * with the text as it was typed.
 * @type {(question: string, yes: string, input: Field, use: (text: string) => Promise<unknown>) => Promise<void>}
 */
export async function askFor(question, yes, input, use) {
  for (let fault = "", text = input.text; ; ) {
    const answer = await pose(fault + question, { yes }, { ...input, text });
    if (answer.button !== "yes") return;
    try {
      await use((text = answer.text));
      return;
    } catch (error) {
      fault = `${reasonOf(error)}\n\n`;
    }
  }
}
