// Talks to the node.

import { isolateWithin } from "./format.js";
import { token } from "./token.js";

// The node speaks at least every 5 s. A dead Wi-Fi link closes nothing, so only
// silence shows it.
export const PATIENCE_MS = 12_000;

const PREFIX = "api/v1/";
const UNANSWERED = "The node did not answer.";

/** The node's own words for why it did not do something. */
export class Refusal extends Error {
  /** @param {number} status @param {string} body */
  constructor(status, body) {
    try {
      super(isolateWithin(JSON.parse(body).error));
    } catch {
      super(`The node answered ${status}.`);
    }
    this.status = status;
  }
}

/** @type {(path: string, init: RequestInit) => Promise<Response>} */
export async function request(path, init) {
  const headers = { ...init.headers, Authorization: `Bearer ${token}` };
  // With its cache in play, Chromium holds a request for up to 20 s while another tab awaits the same address.
  const response = await fetch(PREFIX + path, { ...init, headers, cache: "no-store" }).catch(() => {
    throw new Error(UNANSWERED);
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

const patience = () => AbortSignal.timeout(PATIENCE_MS);

/** @type {<T>(path: string) => Promise<T>} */
export const get = async (path) => (await request(path, { signal: patience() })).json();

/** @type {(path: string, body: object, headers?: Record<string, string>) => Promise<Response>} */
export const post = (path, body, headers) =>
  request(path, { method: "POST", body: JSON.stringify(body), headers, signal: patience(), priority: "high" });

/** @param {string} path */
export const remove = (path) => request(path, { method: "DELETE", signal: patience() });

/**
 * Fetches what is large, or slow. A browser has six connections to the node for
 * all its tabs, and six others for requests without credentials. So however many
 * of these are on their way, an SOS does not wait for them.
 * @type {(path: string, signal?: AbortSignal) => Promise<Response>}
 */
export const download = (path, signal) => request(path, { credentials: "omit", signal });

/**
 * Posts a file, and reports the fraction that has gone, which fetch cannot do.
 * @type {<T>(path: string, file: Blob, progress: (fraction: number) => void) => Promise<T>}
 */
export const upload = (path, file, progress) => new Promise((resolve, reject) => {
  const xhr = new XMLHttpRequest();
  xhr.open("POST", PREFIX + path);
  xhr.setRequestHeader("Authorization", `Bearer ${token}`);
  xhr.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
  xhr.onerror = () => reject(new Error(UNANSWERED));
  xhr.onload = () => (xhr.status === 200 ? resolve(JSON.parse(xhr.response)) : reject(new Refusal(xhr.status, xhr.response)));
  xhr.send(file);
});
