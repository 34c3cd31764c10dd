// The token that this tab was opened with. It is kept in the browser's storage, which
// unlike a cookie belongs to one port, and is never sent unless this page sends it.

/** @type {string} A tab keeps its own over a reload. A new tab takes the one that was last opened. */
export const token = new URLSearchParams(location.search).get("token") ?? sessionStorage.token ?? localStorage.token ?? "";

/** @type {Role} It is known before the node answers. The node enforces it: the page only hides what would be refused. */
export const role = token.startsWith("p-") ? "phone" : token.startsWith("w-") ? "watcher" : "owner";
document.body.dataset.role = role;

/** Only a token that worked is kept, so a link with a wrong one locks nobody out. */
export function keepToken() {
  if (sessionStorage.token === token && !location.search) return;
  sessionStorage.token = localStorage.token = token;
  history.replaceState(null, "", location.pathname);
}
