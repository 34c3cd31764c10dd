// Builds markup by script.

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
