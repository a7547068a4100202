// Calls the service. The token is in local storage, which unlike a cookie is not shared with other ports.

const STORED_AS = "sayso-token";
/** A little over the service's own limit. */
const PATIENCE_MS = 25_000;

export class Refusal extends Error {
  /**
   * @param {number} status 0 if no reply came.
   * @param {string} code
   * @param {string} message
   */
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** Sends `unauthorized` when the service no longer takes the token. */
export const events = new EventTarget();

/** This tab's own copy: a sign-in in another tab must not change who answers in this one. */
let token = "";

/**
 * A browser may refuse storage, and then a sign-in lasts until the next reload.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export const storedToken = () => withStorage((storage) => storage.getItem(STORED_AS));

/** @param {string} given */
export function keepToken(given) {
  token = given;
  withStorage((storage) => storage.setItem(STORED_AS, given));
}

export function forgetToken() {
  token = "";
  withStorage((storage) => storage.removeItem(STORED_AS));
}

/** @param {() => void} act */
export function onSignOutElsewhere(act) {
  addEventListener("storage", () => token && !storedToken() && act());
}

/**
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path Below `/v1/`.
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const sent = token;
  const headers = new Headers(sent ? { authorization: `Bearer ${sent}` } : {});
  if (body) headers.set("content-type", "application/json");
  const request = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(`v1/${path}`, request).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (response?.status === 401 && sent && sent === token) events.dispatchEvent(new Event("unauthorized"));
  throw new Refusal(
    response?.status ?? 0,
    reply?.error ?? "unreachable",
    reply?.message ?? "the service does not answer",
  );
}
