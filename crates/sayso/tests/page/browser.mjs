// Chromium on the page. Every test also fails on a request to another origin, an uncaught error or a breach of the CSP.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { Service } from "./service.mjs";

const { chromium } = createRequire(new URL("../../../../target/browser/", import.meta.url))("playwright-core");

export const NARROW = { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return paths.find(existsSync) ?? assert.fail("Chromium is not on PATH: run scripts/test, which installs it");
}

const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/**
 * `body` gets a service of its own, and a blank page with the options of `device`.
 * `failures` matches the failed requests that it brings about, which Chromium logs as errors.
 */
export function pageTest(name, { failures, ...device }, body) {
  test(name, async (running) => {
    const service = new Service();
    const context = await browser.newContext({ locale: "en-GB", ...device });
    running.after(() => context.close().finally(() => service.remove()));
    await service.start();
    const faults = [];
    context.on("request", (request) => request.url().startsWith(`${service.url}/`) || faults.push(request.url()));
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (message) => {
      const isExpected = message.text().startsWith("Failed to load resource") && failures?.test(message.text());
      if (message.type() === "error" && !isExpected) faults.push(message.text());
    });
    const page = await context.newPage();
    try {
      await body({ page, service, signIn: (role, view) => signIn(page, service, role, view) });
    } finally {
      assert.deepEqual(faults, []);
    }
  });
}

export async function submitToken(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

async function signIn(page, service, role = "person", view = "inbox") {
  await page.goto(`${service.url}/#${view}`);
  await submitToken(page, service.tokens[role].token);
  await page.locator("section h1").waitFor();
}

export const card = (page, id) => page.locator(`[data-id="${id}"]`);
export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const sees = (within, text) => within.getByText(text).first().waitFor();
export const isFocused = (locator) => locator.evaluate((element) => element === document.activeElement);

/** Waits until a card takes answers. */
export const ready = (card) => card.locator('[aria-disabled="false"]').first().waitFor();

export async function visit(page, view) {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
  await page.getByRole("heading", { name: view, level: 1 }).waitFor();
}

/** Waits for something while the tab is shown again and again, which makes the page poll without its timer. */
export async function polling(page, waiting) {
  const show = () => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange"))).catch(() => {});
  const timer = setInterval(show, 100);
  await waiting.finally(() => clearInterval(timer));
}

/** Stops the page's timers, which `page.clock.install` must have taken over. */
export async function stopTime(page) {
  await page.clock.pauseAt(Date.now() + 3_600_000);
}
