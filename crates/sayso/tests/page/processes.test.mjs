import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { DESKTOP, NARROW, button, pageTest, polling, sees, visit } from "./browser.mjs";

const PROCESS = `---
name: stock
description: Count <b>stock</b>.
steps:
  - { id: both, parallel: [count, tidy], next: sign }
  - id: count
    person: clerk
    task: Count the shelf.
    output: { total: number, grade: { type: string, one_of: [good, worn] }, bins: { type: list, items: string } }
    evidence: [file]
    next: join
  - { id: tidy, agent: Tidy., next: join }
  - { id: sign, person: clerk, approve: Sign the count., on_reject: both }
  - { id: done, finish: counted }
---
`;

function start(service) {
  service.write("project/PROCESS.md", PROCESS);
  service.sayso("process", "publish", "PROCESS.md", "--role", "clerk=reviewer");
  return JSON.parse(service.sayso("process", "start", "stock", "--json")).run.id;
}

const isWithin = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);

pageTest(
  "a task's form keeps its draft and its digits, and the approver sees the record",
  { ...NARROW, failures: /400/ },
  async ({ page, service, signIn }) => {
    const runId = start(service);
    const open = page.locator(".card:not(.settled)");
    await signIn();
    await open.getByLabel("total").fill("12345678901234567890.10");
    await button(open, "Complete").tap();
    await sees(open.getByRole("alert"), "output.grade: missing");

    const tool = (name, given) => service.call("agent", "POST", `process/${name}`, { ...given, requestId: name });
    const { token } = (await tool("claim", { runId, stepId: "tidy" })).data;
    await tool("submit", { token, output: {}, summary: "<img src=x> swept" });
    await polling(page, sees(open, "summary: <img src=x> swept"));
    await open.getByLabel("grade").selectOption("worn");
    await open.getByLabel("bins").fill("a\nb");
    await open.getByLabel("Files").setInputFiles({ name: "tally.html", mimeType: "text/html", buffer: Buffer.from("7") });
    assert.ok(await isWithin(page));
    await button(open, "Complete").tap();

    await polling(page, sees(open, "output.total: 12345678901234567890.10"));
    await sees(open, "output.bins.2: b");
    assert.deepEqual(await open.getByRole("button").allTextContents(), ["Approve", "Reject", "Fail the run"]);
    await button(open, "Approve").tap();
    await sees(page, "Approved.");
    await page.goto(`${service.url}/#processes?run=${runId}`);
    await sees(page, "ended: counted");
    await sees(page, "count.output.total: 12345678901234567890.10");
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download" }).tap()]);
    assert.deepEqual([file.suggestedFilename(), readFileSync(await file.path(), "utf8")], ["tally.html", "7"]);
    assert.ok(await isWithin(page));
  },
);

pageTest("the map shows each step, and where a run stands", DESKTOP, async ({ page, service, signIn }) => {
  start(service);
  await signIn();
  await visit(page, "Processes");
  await sees(page, "Count <b>stock</b>.");
  await sees(page, "sign → both: rejected");
  assert.deepEqual([await page.locator(".map rect").count(), await page.locator(".map path").count()], [5, 6]);
  await page.getByRole("link", { name: /^stock/ }).click();
  await sees(page.locator(".map [data-state=ready] text"), "tidy");
});
