// Small pieces that several views share.

/** @import { Attributes, Child } from "./dom.js" */
import { html } from "./dom.js";

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} act
 * @param {Attributes} attributes
 */
export function button(label, act, attributes = {}) {
  const made = html("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => html("label", { class: "field" }, html("span", {}, label), control);

/** @param {string} word A decision, or the kind of a ledger entry. */
export const badge = (word) => html("span", { class: "badge", "data-kind": word }, word);

/** @param {string} text */
export const code = (text) => html("code", {}, text);

/** @param {string[]} names */
export const names = (names) => html("ul", { class: "names" }, ...names.map((name) => html("li", {}, code(name))));

/** @param {[string, Child][]} pairs Those with no value are left out. */
export function terms(pairs) {
  const given = pairs.filter(([, value]) => value);
  return html("dl", {}, ...given.flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));
}

/**
 * @param {string} title
 * @param {Child[]} beside
 */
export const heading = (title, ...beside) =>
  html("div", { class: "heading" }, html("h1", { tabindex: -1 }, title), ...beside);

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export const empty = (title, ...advice) =>
  html("div", { class: "empty" }, html("strong", {}, title), html("p", {}, ...advice));

/** @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** @param {unknown} error */
export const problem = (error) => html("p", { class: "problem", role: "alert" }, sentence(error));
