// Starts the page: signed out, or signed in until the token is given up or refused.

/** @import { Identity } from "./types.js" */
import { Refusal, events, forgetToken, onSignOutElsewhere, storedToken } from "./api.js";
import { fill, html } from "./dom.js";
import { showFrame } from "./frame.js";
import { empty } from "./parts.js";
import { showSignIn, signIn } from "./sign-in.js";

const RETRY_MS = 2000;

let signedIn = new AbortController();

/** @param {Identity} identity */
function enter(identity) {
  signedIn = new AbortController();
  showFrame(identity, () => leave(), signedIn.signal);
}

/** @param {unknown} [why] */
function leave(why) {
  signedIn.abort();
  forgetToken();
  showSignIn(enter, why);
}

/** An outage says nothing about the token, so that is kept and tried again. */
async function resume() {
  const token = storedToken();
  if (!token) return showSignIn(enter);
  try {
    enter(await signIn(token));
  } catch (error) {
    if (error instanceof Refusal && [401, 403].includes(error.status)) return leave(error);
    fill(
      document.body,
      html("main", { class: "sign-in" }, empty("Not connected", "The service does not answer. Trying again.")),
    );
    setTimeout(resume, RETRY_MS);
  }
}

events.addEventListener("unauthorized", () => leave("the token was revoked, so you are signed out"));
onSignOutElsewhere(leave);
resume();
