import assert from "node:assert/strict";
import { DESKTOP, button, card, pageTest, polling, sees, submitToken, visit } from "./browser.mjs";

pageTest(
  "a person's token signs in until it is given up or revoked",
  { ...DESKTOP, failures: /401/ },
  async ({ page, service, signIn }) => {
    const stored = () => page.evaluate(() => Object.values(localStorage));
    await page.goto(service.url);
    await submitToken(page, "not a token");
    await sees(page, "The token is unknown");
    await submitToken(page, service.tokens.agent.token);
    await sees(page, "an agent cannot use this page");
    assert.deepEqual(await stored(), []);

    await signIn();
    await page.reload();
    await sees(page, "Nothing is waiting");
    assert.deepEqual(await page.context().cookies(), []);
    const otherTab = await page.context().newPage();
    await otherTab.goto(service.url);
    await button(otherTab, "Sign out").click();
    await page.getByLabel("Token").waitFor();
    assert.deepEqual(await stored(), []);

    await signIn();
    service.sayso("token", "revoke", service.tokens.person.id);
    await polling(page, sees(page, "The token was revoked"));
    assert.deepEqual(await stored(), []);
  },
);

pageTest(
  "an outage is shown, loses nothing and ends by itself",
  { ...DESKTOP, failures: /net::ERR_/ },
  async ({ page, service, signIn }) => {
    const id = await service.ask("curl https://a.example/");
    await signIn();
    await card(page, id).getByLabel("Note").fill("Not now");
    await service.stop();
    await polling(page, sees(page, "Not connected"));
    assert.equal(await page.title(), "(not connected) Sayso");
    await button(card(page, id), "Refuse").click();
    await sees(card(page, id), "Your answer is not confirmed");
    await visit(page, "Skills");
    await sees(page.getByRole("alert"), "The service does not answer");

    await service.start();
    await sees(page, "No skill has acted yet");
    assert.equal(await page.getByText("Not connected").count(), 0);
    await visit(page, "Inbox");
    await button(card(page, id), "Refuse").click();
    await sees(card(page, id), "Refused by reviewer");
    assert.equal((await service.question(id)).answer.note, "Not now");

    await page.route("**/v1/sign-in", (route) => route.abort(), { times: 1 });
    await page.reload();
    await sees(page, "Not connected");
    await sees(page, "Nothing is waiting");
  },
);
