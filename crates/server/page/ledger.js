// The ledger, newest first, with its search.

/** @import { Entry } from "./types.js" */
import { call } from "./api.js";
import { fill, html, setText } from "./dom.js";
import { badge, button, empty, field, heading, problem } from "./parts.js";
import { asciiJson, count, moment } from "./text.js";

const TYPING_MS = 250;

/** @param {Entry} entry */
function entryItem({ at, kind, caller, decision, row, title, summary, cwd, entry }) {
  const line = html(
    "summary",
    {},
    badge(decision ?? kind ?? "entry"),
    html(
      "span",
      { class: "lines" },
      html("code", { class: "title" }, title),
      summary && html("span", {}, summary),
      html("span", { class: "quiet" }, [at && moment(at), caller, row, cwd].filter(Boolean).join(" · ")),
    ),
  );
  const details = html("details", {}, line);
  details.addEventListener("toggle", () => details.append(html("pre", {}, asciiJson(entry))), { once: true });
  return html("li", {}, details);
}

/** @param {URLSearchParams} query */
export function ledgerView(query) {
  const typed = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const controls = {
    q: html("input", { id: "search", type: "search", maxlength: 250, placeholder: "Command, row or id", ...typed }),
    decision: html(
      "select",
      {},
      ...["", "allow", "ask", "deny"].map((value) => html("option", { value }, value || "any")),
    ),
    caller: html("input", { placeholder: "A token's name", ...typed }),
  };
  for (const [name, control] of Object.entries(controls)) control.value = query.get(name) ?? "";
  const list = html("ol", { class: "entries rows panel" });
  const tally = html("span", { class: "quiet", role: "status" });
  const end = html("div", { class: "end", tabindex: -1 });
  let loads = 0;
  let typing = 0;

  /**
   * @param {URLSearchParams} filters
   * @param {number} [before]
   */
  async function load(filters, before) {
    const thisLoad = ++loads;
    /** @type {{ entries: Entry[], before: number | null } | Error} */
    const found = await call("GET", `ledger?${filters}${before ? `&before=${before}` : ""}`).catch((error) => error);
    if (thisLoad !== loads) return;
    const hadFocus = end.contains(document.activeElement);
    if (!before) fill(list);
    if (found instanceof Error) {
      setText(tally, "");
      fill(
        end,
        problem(found),
        button("Try again", () => load(filters, before)),
      );
      if (hadFocus) end.focus();
      return;
    }
    const items = found.entries.map(entryItem);
    const older = found.before;
    list.append(...items);
    setText(tally, `${count(list.childElementCount, "entry", "entries")}${older ? " so far" : ""}`);
    // The service searches a stretch at a time, so an empty page need not be the last.
    const none = older ? "None among the newer entries" : "No entry matches";
    fill(
      end,
      !list.hasChildNodes() && empty(none, "An entry must hold every word. A caller's name must be whole."),
      older !== null && button("Older entries", () => load(filters, older)),
    );
    if (hadFocus) (items[0]?.querySelector("summary") ?? end).focus({ preventScroll: true });
  }

  function filters() {
    const given = Object.entries(controls).map(([name, control]) => [name, control.value.trim()]);
    return new URLSearchParams(given.filter(([, value]) => value));
  }

  function search() {
    clearTimeout(typing);
    if (!form.isConnected) return;
    history.replaceState(null, "", `#ledger?${filters()}`.replace(/\?$/, ""));
    load(filters());
  }

  const form = html(
    "form",
    { class: "filters", role: "search" },
    field("Search", controls.q),
    field("Decision", controls.decision),
    field("Caller", controls.caller),
    html("button", { hidden: "" }),
  );
  form.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  load(filters());
  return html("section", {}, heading("Ledger", tally), form, list, end);
}
