// The body of a question about a command or a tool call.

/** @import { Question, Shown } from "./types.js" */
import { html } from "./dom.js";
import { code, names, terms } from "./parts.js";
import { count, visible } from "./text.js";

const UNFOLDED_LINES = 10;
const UNFOLDED_CHARACTERS = 600;

const UNDO = {
  yes: "Nothing is lost",
  "with-effort": "Can be undone, with effort",
  no: "Cannot be undone",
  unknown: "What would be lost is not known",
};

/** @param {Question} question */
function stakes({ undo, shown: { lost, unlisted } }) {
  return html(
    "div",
    { class: "stakes", "data-undo": lost.length ? "lost" : undo },
    html("h2", {}, lost.length ? "Would be lost for good" : UNDO[undo]),
    lost.length > 0 && names(lost),
    unlisted > 0 &&
      html("p", {}, `The verdict leaves ${count(unlisted, "more effect")} unlisted, so more may be lost.`),
  );
}

/** @param {string[]} lines */
function command(lines) {
  const text = lines.join("\n");
  if (lines.length <= UNFOLDED_LINES && text.length <= UNFOLDED_CHARACTERS)
    return html("pre", { class: "command" }, text);
  return html(
    "div",
    {},
    html("pre", { class: "command long", tabindex: 0, role: "region", "aria-label": "Command" }, text),
    html(
      "p",
      { class: "quiet" },
      `${count(lines.length, "line")}, ${count(text.length, "character")}. Scroll in the box to read it all.`,
    ),
  );
}

/**
 * What is listed as lost is not listed again.
 * @param {string} verb
 * @param {string[]} targets
 * @param {string[]} lost
 * @returns {[string, HTMLElement | false]}
 */
function effects(verb, targets, lost = []) {
  const others = targets.filter((target) => !lost.includes(target));
  return [others.length < targets.length ? `Also ${verb.toLowerCase()}` : verb, others.length > 0 && names(others)];
}

/** @param {Question} question */
function rows({ choices, shown: { needs } }) {
  const uses = [
    choices.includes("add_row") && `“Add the row” writes ${needs.length > 1 ? "these" : "this"} for the project`,
    choices.includes("session") &&
      `“Allow for session” holds ${needs.length > 1 ? "these rows" : "this row"} until the agent's session ends`,
  ];
  const use = uses.find(Boolean);
  if (!use) return null;
  return html(
    "div",
    { class: "needs" },
    html("p", { class: "quiet" }, `${use}:`),
    html("ul", {}, ...needs.map((row) => html("li", {}, code(row)))),
    needs.some((row) => row.startsWith("allow delete ")) &&
      html("p", { class: "warning" }, "A delete row gives up the protection of the only copies there."),
  );
}

/** @param {Pick<Shown, "claim">} shown */
export function claim({ claim }) {
  return (
    claim &&
    html("span", {}, html("q", {}, claim), " ", html("span", { class: "quiet" }, "(the agent's words, unchecked)"))
  );
}

/** @param {Question} question */
export function actionBody(question) {
  const { shown } = question;
  return html(
    "div",
    { class: "body" },
    stakes(question),
    command(shown.title),
    terms([
      [
        "Found",
        html("span", {}, shown.summary, " ", html("span", { class: "quiet" }, `(row ${visible(question.row)})`)),
      ],
      effects("Deletes", shown.deletes, shown.lost),
      effects("Writes", shown.writes, shown.lost),
      effects("Reaches", shown.reaches),
      effects("Reads", shown.reads),
      ["Unseen", shown.unseen.length > 0 && `It may do more: ${shown.unseen.join("; ")}`],
      ["Folder", code(shown.cwd)],
      ["Claim", claim(shown)],
    ]),
    rows(question),
  );
}
