// One question, whatever its subject: its findings, a model's note, and the answers on offer.

/** @import { Advice, Choice, Offer, Question } from "./types.js" */
import { actionBody } from "./action.js";
import { Refusal, call } from "./api.js";
import { fill, html, setText } from "./dom.js";
import { matterBody } from "./matter.js";
import { button, problem, sentence } from "./parts.js";
import { stepBody, stepOffers } from "./step.js";
import { ago, moment, visible } from "./text.js";

/** Longer than it takes to stop a finger that is already on its way. */
const HOLD_MS = 700;
const MAX_NOTE = 1000;

/** @type {Record<string, ((question: Question) => HTMLElement) | undefined>} By subject. */
const BODIES = { action: actionBody, change: matterBody, decision: matterBody, step: stepBody };

/** @type {Record<Choice, { label: string, done: string }>} */
const ANSWERS = {
  once: { label: "Allow once", done: "Allowed once" },
  session: { label: "Allow for session", done: "Allowed for the session" },
  add_row: { label: "Add the row", done: "Row added" },
  refuse: { label: "Refuse", done: "Refused" },
};

/**
 * A yes to anything but an action is an approval.
 * @param {string} subject
 * @param {Choice} choice
 */
const wordsFor = (subject, choice) =>
  subject !== "action" && choice === "once" ? { label: "Approve", done: "Approved" } : ANSWERS[choice];

/** @param {Question} question */
function outcomeOf({ subject, answer, state }) {
  if (state === "stale") return "Stale: what it would do has changed.";
  if (answer && subject === "step") return `Decided by ${visible(answer.by)}.`;
  return answer ? `${wordsFor(subject, answer.choice).done} by ${visible(answer.by)}.` : "No longer open.";
}

/**
 * @param {Question} question
 * @returns {Offer[]}
 */
function offersOf({ id, subject, choices, facts_hash, form }) {
  if (form) return stepOffers(form);
  const offer = (/** @type {Choice} */ choice) => ({
    choice,
    label: wordsFor(subject, choice).label,
    send: async (/** @type {string | undefined} */ note) =>
      outcomeOf(await call("POST", `questions/${id}/answer`, { answer: choice, note, facts_hash })),
  });
  return choices.filter((choice) => choice in ANSWERS).map(offer);
}

/**
 * A model that finds no contradiction has confirmed nothing, so that is not mentioned.
 * @param {Advice} advice
 */
function adviceParts({ model, text, contradicts_intent }) {
  return [
    html("p", { class: "quiet" }, `A note from the model ${visible(model)}, unchecked`),
    html("p", {}, visible(text.replace(/\s+/g, " "))),
    contradicts_intent === true &&
      html("p", {}, html("strong", {}, "It finds the agent's claim at odds with the facts.")),
  ];
}

export class Card {
  isOpen = true;
  note = html("input", {
    maxlength: MAX_NOTE,
    autocomplete: "off",
    placeholder: "Note (optional)",
    "aria-label": "Note",
  });
  #asked = html("p", { class: "asked quiet" });
  #advice = html("aside", { class: "advice" });
  #choices = html("div", { class: "choices" });
  #outcome = html("p", { class: "outcome", role: "status" });
  #problem = html("div");
  #isSending = false;
  #isNoteSent = false;
  #holding = 0;
  #steadily;

  /**
   * @param {Question} question An answer is bound to this first sight of it.
   * @param {(change: () => void) => void} steadily Makes a change that may move cards.
   */
  constructor(question, steadily) {
    this.question = question;
    this.#steadily = steadily;
    const body = BODIES[question.subject]?.(question);
    // What cannot be shown cannot be answered.
    for (const offer of body ? offersOf(question) : []) {
      this.#choices.append(button(offer.label, (event) => this.#answer(offer, event), { "data-choice": offer.choice }));
    }
    this.#asked.title = moment(question.asked_at);
    this.element = html(
      "article",
      { class: "card panel", tabindex: -1, "data-id": question.id, "aria-label": `Question ${question.id}` },
      body ?? html("p", {}, "This question cannot be shown here. Reload the page, or use sayso answer."),
      this.#advice,
      html("div", { class: "answering" }, this.note, html("div", { class: "slot" }, this.#choices, this.#outcome)),
      this.#problem,
      this.#asked,
    );
  }

  /** Whether it can go without taking a person's words with it. */
  get isSpent() {
    return !this.isOpen && (this.#isNoteSent || !this.note.value);
  }

  /** Where its buttons are on the screen. */
  position() {
    return this.#choices.getBoundingClientRect().top;
  }

  /** @param {Question} question */
  update({ id, asked_at, asked_by, times, advice }) {
    const parts = [
      `Asked ${ago(asked_at)}${asked_by ? ` by ${visible(asked_by)}` : ""}`,
      times > 1 && `${times} times`,
      id,
    ];
    setText(this.#asked, parts.filter(Boolean).join(" · "));
    if (advice && !this.#advice.hasChildNodes()) fill(this.#advice, ...adviceParts(advice));
  }

  /** Takes no answer for a moment. */
  hold() {
    clearTimeout(this.#holding);
    this.#holding = setTimeout(() => {
      this.#holding = 0;
      this.#showReadiness();
    }, HOLD_MS);
    this.#showReadiness();
  }

  /**
   * Moves the focus to a choice's button. With none on offer, it must not stay on another.
   * @param {Choice} choice
   */
  pick(choice) {
    const picked = this.isOpen ? this.#choices.querySelector(`[data-choice=${choice}]`) : null;
    (picked instanceof HTMLElement ? picked : this.element).focus();
    return picked;
  }

  /** For a question that has left the service's list. */
  async settleElsewhere() {
    if (!this.isOpen || this.#isSending) return;
    this.#settle("No longer open.");
    const settled = await call("GET", `questions/${this.question.id}`).catch(() => null);
    if (settled) this.#steadily(() => this.#settle(outcomeOf(settled)));
  }

  get #isReady() {
    return this.isOpen && !this.#isSending && !this.#holding;
  }

  /** Not `disabled`, which would drop the focus. */
  #showReadiness() {
    for (const choice of this.#choices.children) choice.ariaDisabled = String(!this.#isReady);
  }

  /** @param {string} outcome */
  #settle(outcome) {
    if (this.#choices.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.isOpen = false;
    this.note.readOnly = true;
    this.element.classList.add("settled");
    setText(this.#outcome, outcome);
  }

  /**
   * @param {Offer} offer
   * @param {MouseEvent} event
   */
  async #answer(offer, event) {
    if (!this.#isReady || event.detail > 1) return;
    this.#isSending = true;
    this.#showReadiness();
    try {
      const outcome = await offer.send(this.note.value.trim() || undefined);
      this.#isNoteSent = true;
      this.#steadily(() => {
        fill(this.#problem);
        this.#settle(outcome);
      });
    } catch (error) {
      this.#steadily(() => this.#showFailure(error));
    } finally {
      this.#isSending = false;
      this.#showReadiness();
    }
  }

  /** @param {unknown} error */
  #showFailure(error) {
    const isFinal = error instanceof Refusal && [404, 409].includes(error.status);
    if (isFinal) this.#settle("Your answer was not taken.");
    const isRefused = error instanceof Refusal && [400, 403].includes(error.status);
    fill(this.#problem, problem(isFinal || isRefused ? error : `${sentence(error)} Your answer is not confirmed`));
  }
}
