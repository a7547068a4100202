// Calls the service. The token is in local storage, which unlike a cookie is not shared with other ports.

const STORED_AS = "sayso-token";
/** A little over the service's own limit. */
const PATIENCE_MS = 25_000;
/** A step's check waits for a model. */
const TOOL_PATIENCE_MS = 600_000;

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

/** A number with more digits than a float holds stays text, where the browser gives its source. */
function parsed(/** @type {string} */ text) {
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const exact = (_, value, { source = "" } = {}) =>
    typeof value === "number" && source.length > 15 && String(value) !== source ? source : value;
  return JSON.parse(text, exact);
}

/**
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path Below `/v1/`.
 * @param {object | string} [body] A string is JSON already.
 * @returns {Promise<any>}
 */
export async function call(method, path, body, patience = PATIENCE_MS) {
  const sent = token;
  const headers = new Headers(sent ? { authorization: `Bearer ${sent}` } : {});
  if (body) headers.set("content-type", "application/json");
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const request = { method, headers, body: text, signal: AbortSignal.timeout(patience) };
  const response = await fetch(`v1/${path}`, request).catch(() => null);
  const reply = await response?.text().then(parsed).catch(() => null);
  if (response?.ok && reply) return reply;
  if (response?.status === 401 && sent && sent === token) events.dispatchEvent(new Event("unauthorized"));
  const { code = reply?.error, message = reply?.message, issues = [] } = Object(reply?.error);
  const cause = [message ?? "the service does not answer", issues.join("; ")].filter(Boolean).join(": ");
  throw new Refusal(response?.status ?? 0, code ?? "unreachable", cause);
}

/**
 * Calls one of the process tools, and gives its data.
 * @param {string} tool
 * @param {object | string} given
 */
export const callTool = async (tool, given) => (await call("POST", `process/${tool}`, given, TOOL_PATIENCE_MS)).data;

export const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
