// Questions. Unlike confirm() and prompt(), they let alarms go on sounding.

import { $, reasonOf, show } from "./dom.js";

const [dialog, field] = [$("ask"), $("ask-answer")];

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/**
 * A question waits for those before it, so that no answer goes to the wrong one.
 * @typedef {{text: string, typed?: (text: string) => void}} Field
 * @type {(question: string, labels: {yes: string, other?: string}, input?: Field) => Promise<{button: string, text: string}>}
 */
function pose(question, { yes, other }, input) {
  const answer = turn.then(() => new Promise((resolve) => {
    show($("ask-question"), question);
    show($("ask-yes"), yes);
    show($("ask-other"), other);
    Object.assign(field, { hidden: !input, required: Boolean(input), value: input?.text ?? "" });
    field.oninput = () => input?.typed?.(field.value);
    dialog.returnValue = "";
    dialog.onclose = () => resolve({ button: dialog.returnValue, text: field.value });
    dialog.showModal();
  }));
  return (turn = answer);
}

/** @type {(question: string, yes: string) => Promise<boolean>} */
export const ask = async (question, yes) => (await pose(question, { yes })).button === "yes";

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
