import assert from "node:assert/strict";
import { DESKTOP, NARROW, PHONE, card, pageTest, sees, visit } from "./browser.mjs";
import { cutOff, faintText, sidewaysScroll, smallTargets } from "./measures.mjs";

const LONG = "a_name_with_nowhere_to_break".repeat(8);
const LOST = [`src/${LONG}/${LONG}/${LONG}.py`, ...Array.from({ length: 30 }, (_, number) => `src/draft_${number}.py`)];
const VIEWS = { Inbox: ".card", Ledger: ".entries li", Policy: ".layer", Skills: ".skill", Chart: ".bars g rect" };

for (const device of [NARROW, PHONE, DESKTOP]) {
  pageTest(
    `at ${device.viewport.width} px nothing lost is cut off, and each view fits, light and dark`,
    device,
    async ({ page, service, signIn }) => {
      for (const path of LOST) service.write(`project/${path}`);
      service.write(`${LONG}/SKILL.md`);
      service.decideHere(`touch ${LONG}`, "--skill", `${service.home}/${LONG}`);
      const command = `${`echo ${LONG}\n`.repeat(40)}rm -rf src`;
      const { id } = service.decideHere(command, "--intent", LONG);
      await service.answer(await service.ask(`rm -r ${LONG}`), "add_row");
      await service.ask("curl https://a.example/");
      await signIn("operator");

      const stakes = card(page, id).locator(".body > .stakes:first-child");
      await sees(stakes, "Would be lost");
      assert.deepEqual((await stakes.locator("li").allTextContents()).sort(), LOST.toSorted());
      assert.deepEqual(await stakes.evaluate(cutOff), []);
      const box = card(page, id).getByRole("region", { name: "Command" });
      assert.equal(await box.textContent(), command);
      await box.press("End");
      await page.waitForFunction(
        (box) => box.scrollTop + box.clientHeight >= box.scrollHeight - 1,
        await box.elementHandle(),
      );

      for (const [view, content] of Object.entries(VIEWS)) {
        await visit(page, view);
        await page.locator(content).first().waitFor();
        assert.deepEqual([...(await page.evaluate(sidewaysScroll)), ...(await page.evaluate(smallTargets))], [], view);
        const grounds = new Set();
        for (const colorScheme of ["light", "dark"]) {
          await page.emulateMedia({ colorScheme });
          assert.deepEqual(await page.evaluate(faintText), [], `${view}, ${colorScheme}`);
          grounds.add(await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor));
        }
        assert.equal(grounds.size, 2);
      }
    },
  );
}

pageTest("a loss too large for the verdict to list says so", NARROW, async ({ page, service, signIn }) => {
  for (let number = 0; number < 150; number++) service.write(`project/src/draft_${number}.py`);
  const { id, facts } = service.decideHere("rm -rf src");
  await signIn();
  await sees(card(page, id).locator(".stakes"), `${facts.effects_omitted} more effects unlisted, so more may be lost`);
});
