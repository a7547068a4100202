// The published processes with their maps, and one run with its record.

/** @import { Process, RunView } from "./types.js" */
import { call, callTool } from "./api.js";
import { html } from "./dom.js";
import { drawMap } from "./map.js";
import { code, empty, heading, terms } from "./parts.js";
import { ago, visible } from "./text.js";

/**
 * A line for each value. A file's address becomes its link.
 * @param {string} path
 * @param {any} value
 * @returns {(string | Node)[]}
 */
function lines(path, value) {
  if (value === null || typeof value !== "object") return [`${visible(path)}: ${visible(String(value))}\n`];
  if (!Object.keys(value).length && !/^(inputs|[^.]+\.(history|evidence|output))$/.test(path))
    return [`${visible(path)}: ${JSON.stringify(value)}\n`];
  return Object.entries(value).flatMap(([key, inner]) => {
    // An output can hold a `url` too, and that one is the agent's.
    const isFile = key === "url" && /^[^.]+\.((history\.\d+)\.)?evidence\.\d+$/.test(path) && !path.startsWith("inputs.");
    if (isFile) return [html("a", { href: `files/${inner.split("/").at(-1)}` }, `Download ${value.ref}`), "\n"];
    return lines(`${path}.${Array.isArray(value) ? Number(key) + 1 : key}`, inner);
  });
}

/** @param {string} runId */
async function runView(runId) {
  /** @type {RunView} */
  const { run, data, steps } = await callTool("get_run", { runId });
  /** @type {Process} */
  const { map } = await call("GET", `processes/${run.process}?version=${run.version}`);
  const record = [...lines("inputs", data.inputs), ...Object.entries(data.steps).flatMap(([id, step]) => lines(id, step))];
  return html(
    "section",
    {},
    heading(run.process),
    html(
      "div",
      { class: "process panel" },
      terms([
        ["Run", code(run.id)],
        ["State", visible([run.state, run.outcome, run.ended?.note].filter(Boolean).join(": "))],
        ["Started", `${ago(run.startedAt)} by ${visible(run.startedBy)}${run.mode === "test" ? ", as a test" : ""}`],
      ]),
      drawMap(map, Object.fromEntries(steps.map(({ id, state }) => [id, state]))),
      html("pre", {}, ...record),
    ),
  );
}

/** @param {Process} process */
function processItem({ name, version, description, requires, roles, map }) {
  const bound = Object.entries(roles).map(([role, group]) => `${role} is ${group}`);
  return html(
    "li",
    { class: "process panel" },
    html("h2", {}, `${name}, version ${version}`),
    html("p", {}, visible(description.trim())),
    terms([
      ["Roles", visible(bound.join(", "))],
      ["Needs", requires.join(", ")],
    ]),
    drawMap(map),
  );
}

/** @param {URLSearchParams} query */
export async function processesView(query) {
  const runId = query.get("run");
  if (runId) return runView(runId);
  /** @type {[Process[], { items: RunView["run"][] }]} */
  const [processes, runs] = await Promise.all([call("GET", "processes"), callTool("list_runs", {})]);
  const runItem = (/** @type {RunView["run"]} */ { id, process, state, outcome, startedAt }) =>
    html("li", {}, html("a", { href: `#processes?run=${id}`, class: "onward" }, `${process}, ${ago(startedAt)}: ${visible(outcome ?? state)}`));
  return html(
    "section",
    {},
    heading("Processes"),
    processes.length
      ? html(
          "ul",
          { class: "cards" },
          runs.items.length > 0 && html("li", { class: "process panel" }, html("h2", {}, "Newest runs"), html("ul", {}, ...runs.items.map(runItem))),
          ...processes.map(processItem),
        )
      : empty("No process is published", code("sayso process publish PATH"), " publishes one."),
  );
}
