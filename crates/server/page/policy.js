// The policy in force, and the rows that people added, shared and can take back.

/** @import { Child } from "./dom.js" */
/** @import { Identity, Policy } from "./types.js" */
import { call } from "./api.js";
import { fill, html } from "./dom.js";
import { layerSection } from "./layers.js";
import { button, code, field, heading, problem } from "./parts.js";
import { count } from "./text.js";

/**
 * @param {string} title
 * @param {string} about
 * @param {HTMLElement[]} items
 * @param {Child} [control]
 */
function group(title, about, items, control) {
  return html(
    "section",
    { "aria-label": title },
    html("h2", {}, title),
    html("p", { class: "quiet" }, about, !items.length && " There are none."),
    items.length > 0 && control,
    html("ul", { class: "rows panel" }, ...items),
  );
}

/** @param {Identity} identity */
export async function policyView({ role }) {
  const isOperator = role === "operator";
  const profile = html("input", { value: "team", maxlength: 64, autocapitalize: "off", spellcheck: "false" });
  const content = html("div", { class: "groups" });

  /**
   * A row, and a button that changes it. The row stays in place afterwards, so that a second tap meets no other.
   * @param {string[]} rows
   * @param {string} about
   * @param {false | { label: string, act: () => Promise<string> }} change `act` says what it did.
   */
  function item(rows, about, change) {
    const outcome = html("span", { role: "status" });
    const lines = html("span", { class: "lines" }, ...rows.map(code), html("span", { class: "quiet" }, about));
    if (!change) return html("li", { class: "line" }, lines);
    const control = button(change.label, async () => {
      if (control.ariaDisabled) return;
      control.ariaDisabled = "true";
      try {
        fill(outcome, await change.act());
        refresh.hidden = false;
      } catch (error) {
        fill(outcome, problem(error));
        control.ariaDisabled = null;
      }
    });
    lines.append(outcome);
    return html("li", { class: "line" }, lines, control);
  }

  /**
   * @param {"POST" | "DELETE"} method
   * @param {string} name
   * @param {string} row
   */
  async function publish(method, name, row) {
    if (!/^[\w-]+$/.test(name)) throw new Error("a profile's name is letters, digits, - and _");
    const { version } = await call(method, `profiles/${name}/rows`, { row });
    return `${method === "POST" ? "Promoted to" : "Taken out of"} ${name}, in version ${version}.`;
  }

  /** @param {Policy["learned"]} learned An answer's rows are removed together, so they are shown together. */
  function learnedItems(learned) {
    const answers = new Map(learned.map((rule) => [rule.question, rule]));
    return [...answers.values()].map(({ question, place, by }) => {
      const rows = learned.filter((rule) => rule.question === question).map((rule) => rule.shown);
      const act = () => call("DELETE", `learned/${question}`).then(() => "Removed.");
      return item(rows, `For ${place}, added by ${by}`, { label: "Remove", act });
    });
  }

  async function load() {
    /** @type {Policy} */
    const policy = await call("GET", "policy");
    const additions = policy.additions.map(({ row, shown, people }) => {
      const act = () => publish("POST", profile.value.trim(), row);
      return item([shown], `Added by ${count(people, "person", "people")}`, isOperator && { label: "Promote", act });
    });
    const shared = policy.shared.map(({ profile, row, shown }) => {
      const act = () => publish("DELETE", profile, row);
      return item([shown], `In the profile ${profile}`, isOperator && { label: "Demote", act });
    });
    refresh.hidden = true;
    fill(
      content,
      html(
        "p",
        { class: "quiet" },
        policy.version ? `Version ${policy.version}, ` : "No policy is published. In force: ",
        code(policy.hash),
      ),
      group(
        "Rows that people added",
        "An operator can promote one into a shared profile.",
        additions,
        isOperator && field("Promote into the profile", profile),
      ),
      group("Shared profiles", "Rows that an operator promoted.", shared),
      group(
        "Learned rows",
        "Each holds for one caller in one project, until it is removed.",
        learnedItems(policy.learned),
      ),
      html(
        "p",
        { class: "notice" },
        "Every row below decides verdicts. It also holds while a command runs only if Sayso starts that command confined. ",
        "What holds it is shown for a machine like the service's.",
        policy.door_lacks && ` On that machine, ${policy.door_lacks}.`,
      ),
      ...policy.layers.map(layerSection),
    );
  }

  const refresh = button("Show the changes", () => {
    view.querySelector("h1")?.focus();
    load().catch((error) => fill(content, problem(error)));
  });
  const view = html("section", {}, heading("Policy", refresh), content);
  await load();
  return view;
}
