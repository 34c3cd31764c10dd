// Puts data on the page. All of it goes in as text: nothing here parses HTML.

export const $ = (id) => document.getElementById(id);

/** Sets an element's text, and hides it if there is none. */
export function show(element, text) {
  const wanted = text ? String(text) : "";
  if (element.textContent !== wanted) element.textContent = wanted;
  element.toggleAttribute("hidden", !wanted);
}

/** Shows each text in the element under root whose data-slot names it. */
export function fill(root, texts) {
  root.slots ??= [...root.querySelectorAll("[data-slot]")].map((slot) => ({ slot, name: slot.dataset.slot, text: NaN }));
  for (const each of root.slots) {
    if (each.text !== texts[each.name]) show(each.slot, (each.text = texts[each.name]));
  }
}

/** Sets an attribute. Setting one to the value that it has would still cost a restyle. */
export function label(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

export function mark(element, classes) {
  for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, Boolean(on));
}

/**
 * Returns a function that makes parent's children match some items. A row is
 * kept for as long as its key is, and with it the focus and any selected text.
 * A click on a data-act calls the action of that name with the row's item.
 */
export function list(parent, { template, key, draw, actions = {} }) {
  let rows = new Map();
  parent.addEventListener("click", ({ target }) => {
    const act = target.closest("[data-act]")?.dataset.act;
    if (act) attempt(() => actions[act]([...rows.values()].find((row) => row.contains(target)).item));
  });
  return (items) => {
    const old = rows;
    rows = new Map(items.map((item) => {
      const row = old.get(key(item)) ?? $(template).content.firstElementChild.cloneNode(true);
      draw(row, (row.item = item));
      return [key(item), row];
    }));
    for (const [k, row] of old) if (!rows.has(k)) row.remove();
    let next = parent.firstElementChild;
    for (const row of rows.values()) {
      if (row === next) next = next.nextElementSibling;
      else parent.insertBefore(row, next);
    }
  };
}

/** Gives a select its [value, label] choices. An open one is not disturbed needlessly. */
export function offer(select, choices) {
  if (select.offered === JSON.stringify(choices)) return;
  select.offered = JSON.stringify(choices);
  const chosen = select.value;
  select.replaceChildren(...choices.map(([value, label]) => new Option(label, value, false, value === chosen)));
}

let toastTimer;

export function toast(text) {
  show($("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show($("toast"), ""), 6000);
}

/** Runs what a person asked for, and tells them if it fails. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message);
  }
}

/** Handles a form, which cannot be sent again while it is on its way. */
export function onSubmit(form, action) {
  const button = form.querySelector(".primary");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    await attempt(action);
    button.disabled = false;
  });
}

/**
 * Asks a question, with a field if there is a text to start from. It gives true
 * or the field's text, or false. Unlike confirm(), it lets alarms go on sounding.
 */
export function ask(question, yes, text) {
  const [dialog, field] = [$("ask"), $("ask-answer")];
  show($("ask-question"), question);
  show($("ask-yes"), yes);
  field.hidden = text === undefined;
  field.required = !field.hidden;
  field.value = text ?? "";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" && (field.hidden || field.value));
  });
}
