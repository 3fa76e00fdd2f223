import { findProgram } from "@veto/installation";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const PATIENCE_MS = 90_000;
export const PHONE = { viewport: { width: 320, height: 640 }, hasTouch: true };

export function launchBrowser() {
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .map((name) => findProgram(name))
    .find(Boolean);
  if (!executablePath) throw new Error("these tests need Chromium: run npm run setup");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** A fresh profile, in which `prepare` runs first. The test fails if the page throws, breaks its policy or asks another origin for anything. */
export async function openPage(browser, address, { prepare = async (_page) => {}, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 900 },
    locale: "en-GB",
    timezoneId: "Europe/Berlin",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(address).origin || faults.push(request.url()),
  );
  await page.exposeFunction("reportViolation", (directive) => faults.push(directive));
  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) => window.reportViolation(event.violatedDirective)),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await prepare(page);
  await page.goto(address);
  return page;
}

export async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

export const card = (page, name) => page.getByRole("region", { name, exact: true });

/** Polls the text of whatever the locator finds. */
export const textOf = (locator) => expect.poll(async () => (await locator.allTextContents()).join("\n"));

export const titlesOf = (page) => expect.poll(() => page.locator("tbody a.subject").allTextContents());

export async function downloadedBy(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return Buffer.concat(await (await download.createReadStream()).toArray());
}

/** Presses Tab until the control has the focus, and fails if it never does. */
export async function tabTo(page, control) {
  await control.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${control}`);
}

/** Polls until the element lies within the window. */
export async function expectInSight(locator) {
  const isInSight = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  };
  await expect.poll(() => locator.evaluate(isInSight)).toBe(true);
}
