import assert from "node:assert/strict";
import { DESKTOP, button, pageTest, sees, visit } from "./browser.mjs";

const entries = (page, count) => page.getByRole("status").getByText(count, { exact: true }).waitFor();

pageTest("the ledger is searched, filtered, paged and opened", DESKTOP, async ({ page, service, signIn }) => {
  const denied = await service.decide("sudo make install");
  await service.ask("curl https://a.example/install");
  await Promise.all(Array.from({ length: 55 }, (_, number) => service.decide(`echo ${number}`)));
  await signIn("person", "ledger?caller=ci");
  await entries(page, "50 entries so far");
  await button(page, "Older entries").click();
  await entries(page, "57 entries");

  await page.getByLabel("Search").fill("install");
  await entries(page, "2 entries");
  await page.getByLabel("Decision").selectOption("deny");
  await entries(page, "1 entry");
  await page.getByText("sudo make install").click();
  const entry = JSON.parse(await page.locator(".entries pre").textContent());
  assert.equal(entry.body.verdict.sig, denied.sig);
  assert.match(entry.sig, /^ed25519:/);

  await page.getByLabel("Caller").fill("laptop-1");
  await sees(page, "No entry matches");
  assert.equal(new URL(page.url()).hash, "#ledger?q=install&decision=deny&caller=laptop-1");
});

pageTest(
  "the policy says what holds each row, and only an operator promotes",
  DESKTOP,
  async ({ page, service, signIn }) => {
    const command = "curl https://a.example/";
    const group = (name) => page.getByRole("region", { name });
    const elsewhere = async () => (await service.decide(command, { cwd: "/home/user/other" })).decision;
    await service.answer(await service.ask(command), "add_row");
    await signIn("person", "policy");
    const rows = (await service.call("person", "GET", "policy")).layers.flatMap((layer) => layer.rows);
    const shown = await page.locator(".layer .rows > li").allTextContents();
    assert.equal(shown.length, rows.length);
    rows.forEach(({ id, decision, held_by, because = "" }, index) => {
      for (const text of [id, decision, because, ...held_by])
        assert.ok(shown[index].includes(text), `${id} lacks ${text}`);
    });
    await sees(group("Rows that people added"), "allow connect a.example");
    assert.equal(await button(page, "Promote").count(), 0);
    await button(group("Learned rows"), "Remove").click();
    await sees(page, "Removed.");
    await service.answer(await service.ask(command), "add_row");

    await button(page, "Sign out").click();
    await signIn("operator", "policy");
    await button(page, "Promote").click();
    await sees(page, "Promoted to team");
    assert.equal(await elsewhere(), "allow");
    await button(page, "Show the changes").click();
    await button(group("Shared profiles"), "Demote").click();
    await sees(page, "Taken out of team");
    assert.equal(await elsewhere(), "ask");
    await visit(page, "Ledger");
    await sees(page, "profile: team; demoted: allow connect a.example");
  },
);

pageTest(
  "the chart has a text alternative, and its causes lead to the ledger",
  DESKTOP,
  async ({ page, service, signIn }) => {
    await signIn("person", "chart");
    await sees(page, "No verdicts in the last 24 hours");
    for (const command of ["ls", "pwd", "date", "curl https://a.example/", "curl https://b.example/", "sudo ls"])
      await service.decide(command);
    await page.getByRole("link", { name: "7 days" }).click();
    await page
      .getByRole("img", { name: "Verdicts in the last 7 days: 3 allow, 2 ask, 1 deny" })
      .locator("g rect")
      .first()
      .waitFor();
    await page.getByText("As a table").click();
    const cells = (await page.getByRole("cell").allTextContents()).map(Number);
    const totals = [0, 1, 2].map((column) => cells.filter((_, index) => index % 3 === column).reduce((a, b) => a + b));
    assert.deepEqual([cells.length, totals], [21, [3, 2, 1]]);
    assert.deepEqual(await page.locator(".causes a").allTextContents(), ["network", "privilege"]);
    await page.getByRole("link", { name: "network" }).click();
    await entries(page, "2 entries");
  },
);

pageTest(
  "markup in a command, a claim, a path, a row or a skill stays text",
  DESKTOP,
  async ({ page, service, signIn }) => {
    const markup = "<img src=x onerror=alert(1)>";
    const showsAsText = async (selector) => {
      await sees(page.locator(selector), markup);
      assert.equal(await page.locator("main img, main script").count(), 0);
    };
    await service.answer(await service.ask(`rm -r 'old ${markup}'`), "add_row");
    await service.ask(`rm -r '${markup}' 'a\u202eb'`, { intent: `<script>alert(1)</script>${markup}` });
    service.write(`${markup}/SKILL.md`, "Converts files.\n");
    service.decideHere(`touch '${markup}'`, "--skill", `${service.home}/${markup}`);
    await signIn();
    for (const selector of [".command", ".stakes", "q", ".needs"]) await showsAsText(selector);
    await sees(page.locator(".command"), "a\\u{202e}b");

    await visit(page, "Policy");
    await showsAsText(".groups");
    await visit(page, "Ledger");
    await page.locator("summary", { hasText: "a\\u{202e}b" }).click();
    await showsAsText(".entries pre");
    assert.doesNotMatch(await page.locator("main").textContent(), /\u202e/);
    await visit(page, "Skills");
    await showsAsText(".skill h2");
    await sees(page, "0 actions inside its rows, 1 attempt outside");
    await showsAsText(".delta");
  },
);
