// Talks to the node. The token is kept in localStorage, which unlike a cookie
// belongs to one port, and is never sent unless this page sends it.

const given = new URLSearchParams(location.search).get("token");
export const token = given ?? localStorage.token ?? "";

// The node speaks at least every 5 s. A dead Wi-Fi link closes nothing, so only
// silence shows it.
const PATIENCE_MS = 12_000;
const RETRY_MS = 1000;

/** Makes a request, and throws the node's own words if it refuses. */
export async function request(method, path, body, signal) {
  const response = await fetch(`api/v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The node did not answer.");
  });
  if (!response.ok) {
    throw Object.assign(new Error((await response.json()).error), { status: response.status });
  }
  return response;
}

export const get = async (path) => (await request("GET", path)).json();
export const post = (path, body) => request("POST", path, body, AbortSignal.timeout(PATIENCE_MS));

/** Follows the node's events for ever, and reports each loss of them. */
export async function follow(onEvent, onLoss) {
  for (;;) {
    const stop = new AbortController();
    const watch = () => setTimeout(() => stop.abort(), PATIENCE_MS);
    let watchdog = watch();
    try {
      const response = await request("GET", "events", undefined, stop.signal);
      keepToken();
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
        clearTimeout(watchdog);
        watchdog = watch();
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop();
        for (const line of lines) onEvent(JSON.parse(line));
      }
      onLoss({});
    } catch (error) {
      onLoss(error);
    }
    clearTimeout(watchdog);
    stop.abort();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// Only a token that worked is kept, so a link with a wrong one locks nobody out.
function keepToken() {
  localStorage.token = token;
  history.replaceState(null, "", location.pathname);
}
