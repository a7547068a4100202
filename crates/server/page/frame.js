// What surrounds the views: the header, the routes and the state of the connection.

/** @import { Identity } from "./types.js" */
import { chartView } from "./chart.js";
import { fill, html, setText } from "./dom.js";
import { Inbox } from "./inbox.js";
import { keysDialog, listenForKeys } from "./keys.js";
import { ledgerView } from "./ledger.js";
import { button, heading, problem } from "./parts.js";
import { policyView } from "./policy.js";
import { pollQuestions } from "./poll.js";
import { processesView } from "./processes.js";
import { skillsView } from "./skills.js";

const TITLES = ["Inbox", "Ledger", "Policy", "Skills", "Chart", "Processes"];

/**
 * @param {Identity} identity
 * @param {() => void} signOut
 * @param {AbortSignal} signal Ends its polling and its listeners.
 */
export function showFrame(identity, signOut, signal) {
  const main = html("main");
  const outage = html("p", { class: "outage", role: "status" });
  const waiting = html("span", { class: "waiting" });
  const links = TITLES.map((title) =>
    html("a", { href: `#${title.toLowerCase()}` }, title, title === "Inbox" && waiting),
  );
  const help = keysDialog();
  const inbox = new Inbox(showTitle);
  /** @type {Record<string, (query: URLSearchParams) => HTMLElement | Promise<HTMLElement>>} */
  const views = {
    Inbox: () => inbox.open(),
    Ledger: ledgerView,
    Policy: () => policyView(identity),
    Skills: skillsView,
    Chart: chartView,
    Processes: processesView,
  };
  let visits = 0;
  let hasFailed = false;

  function showTitle() {
    setText(waiting, inbox.waiting ? String(inbox.waiting) : "");
    const state = outage.textContent ? "(not connected) " : inbox.waiting ? `(${inbox.waiting}) ` : "";
    document.title = `${state}Sayso`;
  }

  async function route() {
    const [, name, query] = /^#(\w+)\??(.*)/.exec(location.hash) ?? [];
    const title = TITLES.find((title) => title.toLowerCase() === name) ?? "Inbox";
    links.forEach((link, index) => (link.ariaCurrent = TITLES[index] === title ? "page" : null));
    const visit = ++visits;
    // While the next view loads, no key or tap may reach the last one.
    fill(main);
    hasFailed = false;
    try {
      const view = await views[title](new URLSearchParams(query));
      if (visit !== visits) return;
      fill(main, view);
    } catch (error) {
      if (visit !== visits) return;
      hasFailed = true;
      fill(main, html("section", {}, heading(title), problem(error), button("Try again", route)));
    }
    main.querySelector("h1")?.focus({ preventScroll: true });
  }

  /** @param {boolean} isConnected */
  function showConnection(isConnected) {
    if (isConnected && outage.textContent && hasFailed) route();
    setText(outage, isConnected ? "" : "Not connected. This may be out of date.");
    showTitle();
  }

  const header = html(
    "header",
    { class: "top" },
    html("span", { class: "brand" }, html("img", { src: "page/icon.svg", alt: "", width: 24, height: 24 }), "Sayso"),
    html("nav", { "aria-label": "Views" }, ...links),
    html(
      "div",
      { class: "account" },
      html("span", { class: "quiet", title: `${identity.name}, ${identity.role}` }, identity.name),
      button("Keys", () => help.showModal(), { class: "plain for-keyboards" }),
      button("Sign out", signOut, { class: "plain" }),
    ),
  );
  fill(document.body, header, main, outage, help);
  addEventListener("hashchange", route, { signal });
  listenForKeys({ links, inbox, help }, signal);
  pollQuestions((questions) => inbox.update(questions), showConnection, signal);
  route();
}
