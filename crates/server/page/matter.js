// The body of a question that is not about an action, such as a proposed change.

/** @import { Question, ShownMatter } from "./types.js" */
import { claim } from "./action.js";
import { html } from "./dom.js";
import { names, terms } from "./parts.js";
import { count } from "./text.js";

const UNFOLDED_LINES = 40;

/** @param {string[]} lines */
function diff(lines) {
  /** @param {string} line */
  const kind = (line) => (/^(---|\+\+\+) |^@@/.test(line) ? "place" : line.charAt(0));
  return html(
    "details",
    lines.length <= UNFOLDED_LINES ? { open: "" } : {},
    html("summary", {}, `The diff, ${count(lines.length, "line")}`),
    html(
      "pre",
      { class: "diff", tabindex: 0, role: "region", "aria-label": "Diff" },
      ...lines.map((line) => html("span", { "data-line": kind(line) }, `${line}\n`)),
    ),
  );
}

/** @param {Question} question */
export function matterBody(question) {
  const shown = /** @type {ShownMatter} */ (/** @type {unknown} */ (question.shown));
  return html(
    "div",
    { class: "body" },
    html("div", { class: "stakes", "data-undo": "no" }, html("h2", {}, shown.decide)),
    html("pre", { class: "command" }, shown.title.join("\n")),
    terms([
      ["Reasons", names(shown.reasons)],
      ["Claim", claim(shown)],
    ]),
    ...shown.sections.map(({ label, lines }) =>
      html("div", {}, html("p", { class: "quiet" }, `${label}:`), html("pre", {}, lines.join("\n"))),
    ),
    shown.diff && diff(shown.diff),
  );
}
