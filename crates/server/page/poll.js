// Keeps the open questions up to date.

/** @import { Question } from "./types.js" */
import { call } from "./api.js";

const EVERY_MS = 2000;
/** A connection that hangs is an outage too, long before its request gives up. */
const OVERDUE_MS = 6000;

/**
 * One request at a time, so that an old list never follows a newer one.
 * @param {(questions: Question[]) => void} show
 * @param {(isConnected: boolean) => void} showConnection
 * @param {AbortSignal} signal
 */
export function pollQuestions(show, showConnection, signal) {
  let next = 0;
  let isWaiting = false;
  async function poll() {
    if (isWaiting || signal.aborted) return;
    clearTimeout(next);
    isWaiting = true;
    const overdue = setTimeout(() => signal.aborted || showConnection(false), OVERDUE_MS);
    const questions = await call("GET", "questions").catch(() => null);
    clearTimeout(overdue);
    isWaiting = false;
    if (signal.aborted) return;
    next = setTimeout(poll, EVERY_MS);
    showConnection(questions !== null);
    if (questions) show(questions);
  }
  document.addEventListener("visibilitychange", () => document.hidden || poll(), { signal });
  poll();
}
