// What the browser keeps across a reload, and shares among the tabs of one user.

import { role, token } from "./token.js";

// The owner's names are those under which released pages stored their values.
const SUFFIX = role === "owner" ? "" : ` ${token.slice(-8)}`;

/**
 * A value under a name in localStorage. Where that is full, it lasts until a reload.
 * @template T
 * @param {string} name
 * @param {T} blank
 */
export function kept(name, blank) {
  const key = name + SUFFIX;
  /** @returns {T} */
  function load() {
    try {
      return JSON.parse(localStorage[key]);
    } catch {
      return blank;
    }
  }
  let value = load();
  addEventListener("storage", (event) => event.key === key && (value = load()));
  return {
    key,
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      try {
        localStorage[key] = JSON.stringify(next);
      } catch (error) {
        console.warn(error);
      }
    },
  };
}
