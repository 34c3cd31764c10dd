// What the browser keeps across a reload, and shares among its tabs.

/**
 * A value under a name in localStorage. Where that is full, it lasts until a reload.
 * @template T
 * @param {string} name
 * @param {T} blank
 */
export function kept(name, blank) {
  /** @returns {T} */
  function load() {
    try {
      return JSON.parse(localStorage[name]);
    } catch {
      return blank;
    }
  }
  let value = load();
  addEventListener("storage", ({ key }) => key === name && (value = load()));
  return {
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      try {
        localStorage[name] = JSON.stringify(next);
      } catch (error) {
        console.warn(error);
      }
    },
  };
}
