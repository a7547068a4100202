import assert from "node:assert/strict";
import { PHONE, button, card, pageTest, sees } from "./browser.mjs";

pageTest("a change is shown with its diff, as text, and approved", PHONE, async ({ page, service, signIn }) => {
  const diff = `--- /dev/null\n+++ b/.ci/run\n@@ -0,0 +1 @@\n+<img src=x> ${"long ".repeat(60)}\n`;
  service.write("project/change.json", JSON.stringify({ id: "C-1", stated_intent: "<b>Tidy</b>", diff }));
  const check = () => JSON.parse(service.sayso("gate", "check", "--json", "change.json"));
  const change = card(page, check().question);
  await signIn();
  for (const text of ["Let it change how changes are checked?", "Would run unattended if", "<b>Tidy</b>", "+<img src=x>"])
    await sees(change, text);
  assert.equal(await change.locator("img, b").count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual(await change.getByRole("button").allTextContents(), ["Approve", "Refuse"]);

  await button(change, "Approve").tap();
  await sees(change, "Approved by reviewer");
  assert.equal(check().answer.choice, "once");
});
