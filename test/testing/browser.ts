import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect } from "vitest";
import { findBrowser } from "../../harness/host/browser.js";
import { project } from "./cli.js";
import { needs, skipWithout } from "./host-needs.js";

/** Real Chromium, kept from looking up or dialling anything by itself. */
function launchBrowser() {
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
  ];
  return chromium.launch({ executablePath: findBrowser(), args });
}

/** One browser for a test file. Any test fails if its page logs an error or asks for anything but itself. */
export function sharedBrowser() {
  let launched;
  afterAll(async () => (await launched)?.close());
  return async function open(context, url, options = {}) {
    skipWithout(context, needs.browser);
    const browser = await (launched ??= launchBrowser());
    const page = await browser.newPage({ viewport: { width: 1500, height: 900 }, ...options });
    const trouble = [];
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    context.onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Saves a page for the length of a test, and gives its URL. */
export function saved(context, html) {
  return pathToFileURL(join(project(context, { "report.html": html }), "report.html")).href;
}

export const rowNames = (page) =>
  page.locator(".row:visible th").evaluateAll((all) => all.map((th) => th.firstChild.data));

/** The text of each sheet that the browser prints. */
export async function printed(context, page) {
  skipWithout(context, needs.program("pdftotext"));
  const input = await page.pdf({ format: "A4" });
  return execFileSync("pdftotext", ["-layout", "-", "-"], { input, encoding: "utf8" }).split("\f").slice(0, -1);
}

/** The links and controls that are too small for a finger. */
export function tooSmallToTouch(page) {
  return page
    .locator(":is(a, button, select, summary, label, input:not(label *)):visible")
    .evaluateAll((all) =>
      all
        .filter(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44)
        .map((one) => one.outerHTML),
    );
}

/** The texts within `selector` that are clipped, or that reach past the side of the screen. */
export function cutOff(page, selector) {
  return page
    .locator(`${selector} :is(code, pre, small, p):visible`)
    .evaluateAll((all) =>
      all
        .filter((one) => one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > innerWidth)
        .map((one) => one.textContent),
    );
}
