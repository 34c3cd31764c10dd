// Puts data on the page. All of it goes in as text: nothing here parses HTML.

/** @type {<Id extends string>(id: Id) => Id extends keyof Elements ? Elements[Id] : HTMLElement} */
export const $ = (id) => /** @type {never} */ (document.getElementById(id));

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/**
 * Makes an element. A string among its children goes in as text, and whatever is falsy is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Pick<HTMLInputElement, "id" | "name" | "className" | "hidden" | "tabIndex" | "type" | "checked" | "onclick" | "onchange" | "onkeydown">>} properties
 * @param {(Node | string | false | null)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/**
 * Sets an element's text, and hides it if there is none.
 * @type {(element: Element, text: Words) => void}
 */
export function show(element, text) {
  const wanted = text ? String(text) : "";
  if (element.textContent !== wanted) element.textContent = wanted;
  element.toggleAttribute("hidden", !wanted);
}

/** @type {WeakMap<Element, {slot: Element, name: string, text: Words}[]>} */
const slots = new WeakMap();

/**
 * Shows each text in the element under root whose data-slot names it.
 * @type {(root: Element, texts: Record<string, Words>) => void}
 */
export function fill(root, texts) {
  const own = slots.get(root) ?? all("[data-slot]", root).map((slot) => ({ slot, name: slot.dataset.slot ?? "", text: NaN }));
  slots.set(root, own);
  for (const each of own) {
    if (each.text !== texts[each.name]) show(each.slot, (each.text = texts[each.name]));
  }
}

/**
 * Shows a notice with a text in its slot, and hides it if there is none.
 * @type {(notice: HTMLElement, text: Words) => void}
 */
export function notify(notice, text) {
  notice.hidden = !text;
  fill(notice, { text });
}

/**
 * Sets an attribute. Setting one to the value that it has would still cost a restyle.
 * @type {(element: Element, name: string, value: unknown) => void}
 */
export function label(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/** @type {(element: Element, classes: Record<string, unknown>) => void} */
export function mark(element, classes) {
  for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, Boolean(on));
}

/**
 * Returns a function that makes parent's children match some items, and gives
 * the rows. A row is kept for as long as its key is, and with it the focus and
 * any selected text. A click on a data-act calls the action of that name with
 * the row's item.
 * @template T
 * @param {HTMLElement} parent
 * @param {object} how
 * @param {string} how.template
 * @param {(item: T) => string} how.key
 * @param {(row: HTMLElement, item: T) => void} how.draw
 * @param {Record<string, (item: T) => unknown>} [how.actions]
 * @returns {(items: T[]) => {row: HTMLElement, item: T}[]}
 */
export function list(parent, { template, key, draw, actions = {} }) {
  const blank = /** @type {HTMLTemplateElement} */ ($(template)).content.children[0];
  /** @type {Map<string, {row: HTMLElement, item: T}>} */
  let rows = new Map();
  parent.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const act = target.closest("[data-act]")?.getAttribute("data-act");
    const clicked = [...rows.values()].find(({ row }) => row.contains(target));
    if (act && clicked) attempt(() => actions[act](clicked.item));
  });
  return (items) => {
    const old = rows;
    rows = new Map(items.map((item) => {
      const row = old.get(key(item))?.row ?? /** @type {HTMLElement} */ (blank.cloneNode(true));
      draw(row, item);
      return [key(item), { row, item }];
    }));
    for (const [k, { row }] of old) if (!rows.has(k)) row.remove();
    let next = parent.firstElementChild;
    for (const { row } of rows.values()) {
      if (row === next) next = next.nextElementSibling;
      else parent.insertBefore(row, next);
    }
    return [...rows.values()];
  };
}

/**
 * Gives a select its choices, and chooses one. An open one is not disturbed needlessly.
 * @type {(select: HTMLSelectElement, choices: [value: string, label: string][], chosen: string) => void}
 */
export function offer(select, choices, chosen) {
  if (JSON.stringify([...select.options].map((o) => [o.value, o.textContent])) !== JSON.stringify(choices)) {
    select.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  }
  if (select.value !== chosen) select.value = chosen;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  show($("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show($("toast"), ""), 6000);
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Runs what a person asked for, and tells them if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(reasonOf(error));
  }
}

/**
 * Attempts what a button does. It cannot be pressed again until that is over.
 * @type {(button: HTMLElement, action: () => unknown) => Promise<void>}
 */
export async function attemptOnce(button, action) {
  button.toggleAttribute("disabled", true);
  await attempt(action);
  button.toggleAttribute("disabled", false);
}

/**
 * Handles a form, which cannot be sent again while it is on its way.
 * @type {(form: HTMLFormElement, action: () => unknown) => void}
 */
export function onSubmit(form, action) {
  const [button] = all(".primary", form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attemptOnce(button, action);
  });
}
