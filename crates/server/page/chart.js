// Allow, ask and deny over time, and the rows behind the asks and denies.

/** @import { Cause, Decision, Period, Stats } from "./types.js" */
import { call } from "./api.js";
import { bars, swatch } from "./bars.js";
import { html } from "./dom.js";
import { badge, empty, heading } from "./parts.js";

/** @type {Decision[]} */
const DECISIONS = ["allow", "ask", "deny"];
const RANGES = [
  { hours: 24, name: "24 hours" },
  { hours: 7 * 24, name: "7 days" },
  { hours: 30 * 24, name: "30 days" },
  { hours: 90 * 24, name: "90 days" },
];

/** @param {string} at */
const hour = (at) => new Date(at).toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" });
/** @param {string} at The service's days are UTC's. */
const day = (at) => new Date(at).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

/**
 * @param {Period[]} periods
 * @param {(at: string) => string} label
 */
function table(periods, label) {
  const row = (/** @type {Period} */ period) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, label(period.at)),
      ...DECISIONS.map((name) => html("td", {}, period[name].toLocaleString("en"))),
    );
  const head = html(
    "tr",
    {},
    ...[label === day ? "day (UTC)" : "hour", ...DECISIONS].map((name) => html("th", { scope: "col" }, name)),
  );
  return html(
    "details",
    {},
    html("summary", {}, "As a table"),
    html("table", {}, html("thead", {}, head), html("tbody", {}, ...periods.map(row))),
  );
}

/** @param {Cause[]} causes */
function topCauses(causes) {
  const item = (/** @type {Cause} */ { decision, row, count }) =>
    html(
      "li",
      {},
      badge(decision),
      html("a", { href: `#ledger?${new URLSearchParams({ q: row, decision })}` }, row),
      html("progress", { value: count, max: causes[0].count, "aria-hidden": "true" }),
      html("span", {}, count.toLocaleString("en")),
    );
  return html(
    "section",
    {},
    html("h2", {}, "Top causes"),
    html(
      "p",
      { class: "quiet" },
      causes.length ? "The rows that asked or denied most often." : "Nothing was asked or denied.",
    ),
    html("ol", { class: "causes rows panel" }, ...causes.map(item)),
  );
}

/**
 * @param {Stats} stats
 * @param {string} range
 */
function report({ period_seconds, periods, causes }, range) {
  const totals = DECISIONS.map((decision) => ({
    decision,
    total: periods.reduce((sum, period) => sum + period[decision], 0),
  }));
  if (totals.every(({ total }) => !total))
    return empty(`No verdicts in the last ${range}`, "Each verdict that reaches the ledger is counted here.");
  const label = period_seconds > 3600 ? day : hour;
  const description = `Verdicts in the last ${range}: ${totals.map(({ decision, total }) => `${total} ${decision}`).join(", ")}`;
  const legend = totals.map(({ decision, total }) =>
    html("li", {}, swatch(decision), html("strong", {}, total.toLocaleString("en")), ` ${decision}`),
  );
  return html(
    "div",
    { class: "groups" },
    html(
      "div",
      { class: "chart panel" },
      html("ul", { class: "legend" }, ...legend),
      bars(periods, label, description),
      table(periods, label),
    ),
    topCauses(causes),
  );
}

/** @param {URLSearchParams} query */
export async function chartView(query) {
  const range = RANGES.find(({ hours }) => String(hours) === query.get("hours")) ?? RANGES[0];
  const links = RANGES.map(({ hours, name }) =>
    html("a", { href: `#chart?hours=${hours}`, "aria-current": String(hours === range.hours) }, name),
  );
  const stats = await call("GET", `stats?hours=${range.hours}`);
  return html(
    "section",
    {},
    heading("Chart", html("nav", { class: "ranges", "aria-label": "Range" }, ...links)),
    report(stats, range.name),
  );
}
