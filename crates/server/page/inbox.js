// The inbox. A tap must land on the question that it was aimed at, so new cards go at the end, a settled card keeps
// its place, and a card whose buttons did move takes no answer for a moment.

/** @import { Question } from "./types.js" */
import { Card } from "./card.js";
import { html, setText } from "./dom.js";
import { button, empty, heading } from "./parts.js";
import { count } from "./text.js";

/** The service lists no more than this many of the newest. */
const LISTED = 200;

export class Inbox {
  /** @type {Map<string, Card>} In the order of the page. */
  #cards = new Map();
  #list = html("div", { class: "cards" });
  #tally = html("span", { class: "quiet", role: "status" });
  #clear = button("Clear settled", () => this.#steadily(() => this.#remove((card) => !card.isOpen)), {
    class: "plain",
  });
  #empty = empty("Nothing is waiting", "When an agent needs a person's answer, its question appears here.");
  #element = html("section", { class: "inbox" }, heading("Inbox", this.#tally, this.#clear), this.#list, this.#empty);
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#empty.hidden = this.#clear.hidden = true;
  }

  get waiting() {
    return [...this.#cards.values()].filter((card) => card.isOpen).length;
  }

  /** The view. It outlives a visit to another, and so do the notes in it. */
  open() {
    if (this.#cards.size) this.#steadily(() => this.#remove((card) => card.isSpent));
    this.#cards.forEach((card) => card.hold());
    return this.#element;
  }

  /** @param {Question[]} questions All that are open, oldest first. */
  update(questions) {
    this.#steadily(() => {
      const listed = new Set(questions.map((question) => question.id));
      const horizon = questions.length < LISTED ? -Infinity : Date.parse(questions[0].asked_at);
      for (const [id, card] of this.#cards) {
        if (!listed.has(id) && Date.parse(card.question.asked_at) > horizon) card.settleElsewhere();
      }
      const arrived = questions.filter((question) => !this.#cards.has(question.id));
      if (arrived.length && !this.waiting) this.#remove((card) => card.isSpent);
      for (const question of arrived) {
        const card = new Card(question, (change) => this.#steadily(change));
        this.#cards.set(question.id, card);
        this.#list.append(card.element);
      }
      for (const question of questions) this.#cards.get(question.id)?.update(question);
    });
  }

  focused() {
    return [...this.#cards.values()].find((card) => card.element.contains(document.activeElement));
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const cards = [...this.#cards.values()];
    if (direction < 0) cards.reverse();
    const focused = this.focused();
    const next = cards.slice(focused ? cards.indexOf(focused) + 1 : 0).find((card) => card.isOpen);
    next?.element.focus({ preventScroll: true });
    next?.element.scrollIntoView({ block: "start" });
  }

  /** @param {(card: Card) => boolean} isPicked */
  #remove(isPicked) {
    const hadFocus = this.#element.contains(document.activeElement) && document.activeElement;
    for (const [id, card] of [...this.#cards].filter(([, card]) => isPicked(card))) {
      card.element.remove();
      this.#cards.delete(id);
    }
    if (hadFocus && (hadFocus === this.#clear || !hadFocus.isConnected)) {
      this.#element.querySelector("h1")?.focus({ preventScroll: true });
    }
  }

  /**
   * Every change to the list goes through here.
   * @param {() => void} change
   */
  #steadily(change) {
    const before = new Map([...this.#cards.values()].map((card) => [card, card.position()]));
    change();
    const waiting = this.waiting;
    setText(this.#tally, waiting ? `${count(waiting, "question")}${waiting >= LISTED ? " or more" : ""}` : "");
    this.#clear.hidden = waiting === this.#cards.size;
    this.#empty.hidden = waiting > 0;
    const moved = [...this.#cards.values()].filter(
      (card) => Math.abs(card.position() - (before.get(card) ?? Infinity)) > 1,
    );
    moved.forEach((card) => card.hold());
    this.#onChange();
  }
}
