// The keyboard's shortcuts. No single key answers a question: a letter picks a button, and Enter presses it.

/** @import { Inbox } from "./inbox.js" */
/** @import { Choice } from "./types.js" */
import { html } from "./dom.js";
import { button, terms } from "./parts.js";

/** @type {Record<string, Choice | undefined>} */
const PICKS = { o: "once", s: "session", a: "add_row", r: "refuse" };

export function keysDialog() {
  const dialog = html("dialog", { class: "panel", "aria-label": "Keys" });
  dialog.append(
    html("h2", {}, "Keys"),
    terms([
      ["1 to 6", "Go to a view"],
      ["j, k", "Go to the next or the previous question"],
      ["o, s, a, r", "Pick once, session, add the row or refuse"],
      ["Enter", "Give the answer that you picked"],
      ["n", "Write a note"],
      ["Esc", "Leave a field"],
      ["/", "Search the ledger"],
      ["?", "Show this list"],
    ]),
    button("Close", () => dialog.close()),
  );
  return dialog;
}

/**
 * @param {{ links: HTMLAnchorElement[], inbox: Inbox, help: HTMLDialogElement }} page
 * @param {AbortSignal} signal
 */
export function listenForKeys({ links, inbox, help }, signal) {
  /** @type {Element | null} */
  let picked = null;

  function search() {
    const focus = () => document.getElementById("search")?.focus();
    if (document.getElementById("search")) return focus();
    addEventListener("hashchange", () => setTimeout(focus), { once: true });
    location.hash = "ledger";
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is used up.
   */
  function press({ key, repeat, target }) {
    const card = inbox.focused();
    if (target instanceof HTMLElement && target.matches("input, select, textarea")) {
      if (key === "Escape") (card?.element ?? document.querySelector("h1"))?.focus();
      return false;
    }
    // A held Enter must not press what the focus comes to, nor the space in words that were meant for the note.
    if (key === "Enter") return repeat;
    if (key === " ") return target === picked;
    const choice = PICKS[key];
    if (choice && card) picked = card.pick(choice);
    else if (key === "n" && card) card.note.focus();
    else if (key === "j" || key === "k") inbox.step(key === "j" ? 1 : -1);
    else if (key === "/") search();
    else if (key === "?") help.showModal();
    else if (/^[1-6]$/.test(key)) links[Number(key) - 1].click();
    else return false;
    return true;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.key === "Tab") picked = null;
    if (!(event.ctrlKey || event.metaKey || event.altKey || help.open) && press(event)) event.preventDefault();
  }
  addEventListener("keydown", onKey, { signal });
}
