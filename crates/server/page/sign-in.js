// The sign-in form.

/** @import { Identity } from "./types.js" */
import { Refusal, call, keepToken } from "./api.js";
import { fill, html } from "./dom.js";
import { code, field, problem } from "./parts.js";

/**
 * Checks a token, and keeps it if it is a person's.
 * @param {string} token
 */
export async function signIn(token) {
  /** @type {Identity} */
  const identity = await call("POST", "sign-in", { token });
  if (identity.role === "agent") {
    throw new Refusal(403, "forbidden", "this is an agent's token, and an agent cannot use this page");
  }
  keepToken(token);
  return identity;
}

/**
 * @param {(identity: Identity) => void} enter
 * @param {unknown} [why] What ended the last sign-in.
 */
export function showSignIn(enter, why) {
  const token = html("input", { type: "password", required: "", autocomplete: "off", spellcheck: "false" });
  const outcome = html("div", {}, why ? problem(why) : null);
  const form = html(
    "form",
    { class: "panel" },
    html("img", { src: "page/icon.svg", alt: "", width: 40, height: 40 }),
    html("h1", {}, "Sign in to Sayso"),
    field("Token", token),
    html("button", { class: "primary" }, "Sign in"),
    outcome,
    html(
      "p",
      { class: "quiet" },
      "To make one, run ",
      code("sayso token create --role person NAME"),
      " where the service runs.",
    ),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    signIn(token.value.trim())
      .then(enter, (error) => fill(outcome, problem(error)))
      .finally(() => (form.ariaBusy = null));
  });
  document.title = "Sayso";
  fill(document.body, html("main", { class: "sign-in" }, form));
  token.focus();
}
