// Skills, and what each tried beyond the rows that it declared.

/** @import { Skill } from "./types.js" */
import { call } from "./api.js";
import { html } from "./dom.js";
import { code, empty, heading } from "./parts.js";
import { count } from "./text.js";

/** @param {Skill} skill */
function skillItem({ name, hash, inside, outside, delta }) {
  const attempts = Object.entries(delta).sort(([, a], [, b]) => b - a);
  const attempt = (/** @type {[string, number]} */ [row, times]) =>
    html("li", { class: "line" }, code(row), html("span", { class: "quiet" }, count(times, "time")));
  return html(
    "li",
    { class: "skill panel" },
    html("h2", {}, name),
    html("p", {}, `${count(inside, "action")} inside its rows, ${count(outside, "attempt")} outside.`),
    attempts.length > 0 &&
      html(
        "div",
        { class: "delta" },
        html("h3", {}, "Tried, and never declared"),
        html("ul", {}, ...attempts.map(attempt)),
      ),
    html("p", { class: "quiet" }, code(hash)),
  );
}

export async function skillsView() {
  /** @type {Skill[]} */
  const skills = await call("GET", "skills");
  skills.sort((a, b) => b.outside - a.outside);
  return html(
    "section",
    {},
    heading("Skills"),
    skills.length
      ? html("ul", { class: "cards" }, ...skills.map(skillItem))
      : empty("No skill has acted yet", "A skill appears here once a command is decided while it is in force."),
  );
}
