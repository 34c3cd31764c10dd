// A panel with a form for a marker or a shape. It is filled once, so nothing that arrives
// disturbs it. Only what was changed is sent, so that edits made apart both survive.

import { all, onSubmit, reasonOf, show } from "../dom.js";
import { onOperation, state } from "../state.js";
import { openTab } from "../tabs.js";

/**
 * Returns a function that opens the panel. A form that was left with changes keeps them, if it is opened for the same thing.
 * @template {{id: string}} T
 * @template {object} Values
 * @param {HTMLFormElement} form
 * @param {object} how
 * @param {(thing: T) => void} how.write fills the form
 * @param {() => Values} how.read
 * @param {(edit: Partial<Values> & {id: string}) => Promise<unknown>} how.save
 * @returns {(thing: T) => void}
 */
export function editor(form, { write, read, save }) {
  const tab = form.parentElement?.dataset.tab ?? "";
  const [fault] = all(".fault", form);
  /** @type {{id: string, before: Map<string, string>} | null} */
  let open = null;

  const changes = () => Object.entries(read()).filter(([key, value]) => JSON.stringify(value) !== open?.before.get(key));

  function close() {
    open = null;
    if (state.tab === tab) openTab("markers");
  }
  form.onreset = close;
  onOperation(close);

  onSubmit(form, async () => {
    if (!open) return;
    try {
      if (changes().length > 0) await save({ .../** @type {Partial<Values>} */ (Object.fromEntries(changes())), id: open.id });
      close();
    } catch (error) {
      show(fault, reasonOf(error));
    }
  });

  return (thing) => {
    if (open?.id !== thing.id || changes().length === 0) {
      write(thing);
      open = { id: thing.id, before: new Map(Object.entries(read()).map(([key, value]) => [key, JSON.stringify(value)])) };
    }
    show(fault, "");
    openTab(tab);
    form.focus();
  };
}
