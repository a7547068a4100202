import assert from "node:assert/strict";
import {
  DESKTOP,
  PHONE,
  button,
  card,
  isFocused,
  pageTest,
  polling,
  ready,
  sees,
  stopTime,
  visit,
} from "./browser.mjs";

const fetches = (host) => `curl https://${host}.example/`;

pageTest(
  "questions arrive by themselves, and leave the focus, a note and the buttons alone",
  DESKTOP,
  async ({ page, service, signIn }) => {
    await signIn();
    await sees(page, "Nothing is waiting");
    const [first, second] = [await service.ask(fetches("a")), await service.ask(fetches("b"))];
    const note = card(page, second).getByLabel("Note");
    await note.fill("half a thou");
    assert.equal(await page.title(), "(2) Sayso");

    const place = await button(card(page, second), "Refuse").boundingBox();
    const third = await service.ask(fetches("c"));
    await service.answer(first, "once");
    await polling(page, Promise.all([sees(card(page, first), "Allowed once by admin"), card(page, third).waitFor()]));
    assert.deepEqual(await page.locator(".card").evaluateAll((cards) => cards.map((card) => card.dataset.id)), [
      first,
      second,
      third,
    ]);
    assert.deepEqual(await button(card(page, second), "Refuse").boundingBox(), place);
    assert.ok(await isFocused(note));

    await visit(page, "Skills");
    await visit(page, "Inbox");
    assert.equal(await note.inputValue(), "half a thou");
    assert.equal(await card(page, first).count(), 0);
  },
);

pageTest("each answer has its effect on the agent's next try", PHONE, async ({ page, service, signIn }) => {
  const ids = {};
  for (const host of ["once", "session", "row", "no"]) ids[host] = await service.ask(fetches(host));
  await signIn();
  const answer = async (host, label, outcome) => {
    await button(card(page, ids[host]), label).tap();
    await sees(card(page, ids[host]), `${outcome} by reviewer`);
  };
  const retry = async (host, session) => (await service.decide(fetches(host), { session })).decision;

  await answer("once", "Allow once", "Allowed once");
  await answer("session", "Allow for session", "Allowed for the session");
  assert.deepEqual(await card(page, ids.row).locator(".needs li").allTextContents(), ["allow connect row.example"]);
  await answer("row", "Add the row", "Row added");
  await card(page, ids.no).getByLabel("Note").fill("Use the mirror");
  await answer("no", "Refuse", "Refused");
  assert.equal(await page.title(), "Sayso");

  assert.deepEqual([await retry("once", "s1"), await retry("once", "s1")], ["allow", "ask"]);
  assert.deepEqual([await retry("session", "s1"), await retry("session", "s2")], ["allow", "ask"]);
  assert.equal(await retry("row", "s2"), "allow");
  const refused = await service.decide(fetches("no"));
  assert.equal(refused.decision, "deny");
  assert.match(refused.hook.permissionDecisionReason, /Use the mirror/);
});

pageTest(
  "only the question's choices are on offer, and a model's note confirms nothing",
  DESKTOP,
  async ({ page, service, signIn }) => {
    const [root, other] = [await service.ask("rm -rf .", { intent: "tidy" }), await service.ask(fetches("a"))];
    await page.route("**/v1/questions", async (route) => {
      const questions = await (await route.fetch()).json();
      for (const question of questions)
        question.advice = { model: "small-1", text: "<i>Fine</i>\u202e", contradicts_intent: question.id === root };
      await route.fulfill({ json: questions });
    });
    await signIn();
    await sees(card(page, root), "tidy (the agent's words, unchecked)");
    assert.deepEqual(await card(page, root).getByRole("button").allTextContents(), ["Allow once", "Refuse"]);
    assert.equal(await card(page, root).locator(".needs").count(), 0);
    await sees(card(page, root), "It finds the agent's claim at odds with the facts.");
    const note = await card(page, other).locator(".body + .advice p").allTextContents();
    assert.deepEqual(note, ["A note from the model small-1, unchecked", "<i>Fine</i>\\u{202e}"]);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  },
);

pageTest(
  "a stale answer, or one that comes second, is not taken",
  { ...DESKTOP, failures: /409/ },
  async ({ page, service, signIn }) => {
    service.write("project/src/draft.py");
    const [stale, raced] = [service.decideHere("rm -rf src").id, await service.ask(fetches("a"))];
    const questions = await service.call("person", "GET", "questions");
    // The page stays as it is between two polls.
    await page.route("**/v1/questions", (route) => route.fulfill({ json: questions }));
    await signIn();
    service.write("project/src/later.py");
    await service.answer(raced, "refuse");

    const sent = page.waitForRequest("**/answer");
    await button(card(page, stale), "Allow once").click();
    assert.equal((await sent).postDataJSON().facts_hash, questions.find(({ id }) => id === stale).facts_hash);
    await sees(card(page, stale).getByRole("alert"), "it is stale");
    assert.equal(service.decideHere("rm -rf src").decision, "ask");

    await button(card(page, raced), "Allow once").click();
    await sees(card(page, raced).getByRole("alert"), "it was answered already");
    await sees(card(page, raced), "Your answer was not taken");
    assert.equal((await service.decide(fetches("a"))).decision, "deny");
  },
);

pageTest("a card that has just moved or appeared takes no tap", PHONE, async ({ page, service, signIn }) => {
  const [first, second] = [await service.ask(fetches("a")), await service.ask(fetches("b"))];
  await page.clock.install();
  await signIn();
  await button(card(page, first), "Allow once").tap();
  await sees(card(page, first), "Allowed once");
  await stopTime(page);

  await button(page, "Clear settled").tap();
  await button(card(page, second), "Allow once").tap({ force: true });
  const third = await service.ask(fetches("c"));
  await polling(page, card(page, third).waitFor());
  await button(card(page, third), "Allow once").tap({ force: true });

  await page.clock.resume();
  for (const id of [second, third]) {
    await button(card(page, id), "Refuse").click();
    await sees(card(page, id), "Refused by reviewer");
  }
});

pageTest(
  "the keyboard alone answers, and a held, doubled or stray key answers nothing else",
  DESKTOP,
  async ({ page, service, signIn }) => {
    const [first, second, third] = [
      await service.ask(fetches("a")),
      await service.ask(fetches("b")),
      await service.ask(fetches("c")),
    ];
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await signIn();
    await ready(card(page, third));

    await press("j", "j", "k");
    await page.keyboard.type("also so ");
    await press("r");
    assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
    await page.keyboard.down("Enter");
    await sees(card(page, first), "Refused by reviewer");
    await press("j", "o");
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    await press("n");
    await page.keyboard.type("just a 1 off");
    await press("Escape", "s", "Enter", "Enter", "o", "Enter");
    await sees(card(page, second), "Allowed for the session");
    assert.equal((await service.question(second)).answer.note, "just a 1 off");
    assert.equal((await service.question(third)).state, "open");

    await press("j", "Tab", "Tab", "Space");
    await sees(card(page, third), "Allowed once");
    await press("?");
    await page.getByRole("dialog", { name: "Keys" }).waitFor();
    await press("Escape", "4");
    await sees(page, "No skill has acted yet");
    await press("/");
    await page.locator("#search:focus").waitFor();
  },
);
