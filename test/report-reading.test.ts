// The report of a long run, as its readers use it. test/report.test.ts opens that of a real one.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { packagePath } from "../harness/support/paths.js";
import { renderHtml } from "../harness/report/html/index.js";
import { cell, results, step, timedOut } from "../harness/report/testing/results.js";
import { cutOff, printed, rowNames, saved, sharedBrowser, tooSmallToTouch } from "./testing/browser.js";

const openUrl = sharedBrowser();
const labels = ["1.7", "2.0", "2.1"];
const onAll = (fields) => labels.map((label) => cell({ label, ...fields(label) }));
const dropIn = "/etc/systemd/system/containerd.service.d/10-corporate-http-proxy.conf";
const file = (excerpt) => ({ node: "node", path: dropIn, bytes: excerpt.length, excerpt, truncated: false });
const request = "HEAD /v2/acme/platform/payments/settlement-batch-worker/manifests/1.42.0-hotfix";
const refused = { seenBy: "registry", from: "node", at: 5, host: "registry.k8s.io", port: 443, request, answer: "404" };
const ctr = { client: "ctr", commands: [["ctr", "image", "pull", "quay.io/a:1"]], env: ["HTTPS_PROXY=http://p:3128"] };
const setting = { name: "NO_PROXY", file: dropIn, line: 2, written: ".corp.test", effective: null, status: "missing" };
const journal = Array.from({ length: 120 }, (_, index) => `journal line ${index}.`).join("\n");

const broken = {
  scenario: "broken",
  verdict: "fail",
  reason: "Line 9: expected '`a`'\nLikely cause: `sudo` drops it.\n\nThe end of the reason.",
  about: { cause: "`sudo` resets <b>all</b>.", fix: "Use `sudo -E`, or one ` alone." },
  files: [file("first text"), file("second text")],
  steps: [
    { ...timedOut, ...ctr, as: "sudo", filesBefore: 1, message: "x509: unknown authority" },
    step({ ...ctr, as: "sudo -E", filesBefore: 2, journal }),
    step({
      ...{ action: "sandbox", subject: "RunPodSandbox", call: "CRI RunPodSandbox", filesBefore: 2 },
      ...{ ok: false, failure: "not-found", message: 'failed to get sandbox image "registry.k8s.io/pause:3.10"' },
      ...{ traffic: [{ ...refused, blocked: true }], settings: [setting] },
    }),
  ],
};
const numbered = Array.from({ length: 90 }, (_, index) => `row ${index}: ${"with a long name ".repeat(index % 7)}end`);
const html = renderHtml(
  results([
    ...onAll((label) => (label === "2.1" ? broken : { scenario: "broken" })),
    ...onAll((label) => ({ scenario: "odd", steps: [step(), label === "2.0" ? timedOut : step()] })),
    ...numbered.flatMap((scenario) => onAll(() => ({ scenario, steps: [step()] }))),
    cell({ scenario: "lab broke", verdict: "rig-error", reason: "The gateway has stopped." }),
  ]),
);

const phone = { width: 360, height: 740 };
const desktop = { width: 1300, height: 800 };
const linkTo = (scenario, label = "2.1") => `#${new URLSearchParams({ file: "a.scenario.ts", scenario, label })}`;
const open = (context, fragment = "", viewport = desktop) =>
  openUrl(context, saved(context, html) + fragment, { viewport });
const cellLink = (page, scenario, label) => page.locator(`.row a[href="${linkTo(scenario, label)}"]`);
const isUncovered = (link) =>
  link.evaluate((element) => {
    const { x, y, height } = element.getBoundingClientRect();
    return [y + 3, y + height - 3].every((at) => element.contains(document.elementFromPoint(x + 9, at)));
  });

describe("on paper", () => {
  test("the whole grid is followed by all the evidence of each cell that did not pass", async (context) => {
    const page = await open(context);
    const sheets = await printed(context, page);
    const text = sheets.join("");
    expect(text.match(/row \d+:/g)).toEqual(numbered.map((name) => name.match(/row \d+:/)[0]));
    for (const sheet of sheets.filter((one) => /row \d+:/.test(one))) expect(sheet).toMatch(/Scenario +1\.7 +2\.0/);
    expect(text.match(/journal line \d+\./g)).toEqual(journal.split("\n"));
    for (const part of ["The end of the reason.", "x509: unknown", "second text", "Stopped here", "rig error"])
      expect(text).toContain(part);
    expect(await page.locator("article").count()).toBe(0);
  });

  test("a filter is stated, and the open cell is printed even if it passed", async (context) => {
    const page = await open(context, `${linkTo("odd", "2.0")}&filter=odd`, phone);
    const text = (await printed(context, page)).join("");
    expect(text).toContain("It is filtered by the text “odd”.");
    expect(text).toContain("Differs from 1.7 and 2.1");
    expect(text).not.toContain("x509");
  });
});

test("on a phone nothing is cut, and the diagram follows a rotation", async (context) => {
  const page = await open(context, linkTo("broken"), phone);
  const captionIsBeside = async () => {
    const [lanes, caption] = await Promise.all(
      [".lanes", "p"].map((part) => page.locator(`.stopped ${part}`).first().boundingBox()),
    );
    return caption.x >= lanes.x + lanes.width;
  };
  for (const viewport of [phone, { width: phone.height, height: phone.width }, phone]) {
    await page.setViewportSize(viewport);
    expect(await captionIsBeside()).toBe(viewport !== phone);
    expect(await cutOff(page, "aside")).toEqual([]);
  }
  for (const whole of [dropIn, request]) expect(await page.locator("aside").innerText()).toContain(whole);
});

test.for(["ArrowDown", "PageDown", "Space", "End"])("%s scrolls a page that has just opened", async (key, context) => {
  const page = await open(context);
  await page.keyboard.press(key);
  await expect
    .poll(() => page.locator("main").evaluate(({ scrollTop }) => scrollTop), { timeout: 10_000 })
    .toBeGreaterThan(0);
});

test.for([
  ["a narrow screen", { viewport: phone }],
  ["a wide touch screen", { viewport: desktop, hasTouch: true }],
])("on %s, every link and control is large enough for a finger", async ([, options], context) => {
  const page = await openUrl(context, saved(context, html) + linkTo("odd", "1.4"), options);
  expect(await tooSmallToTouch(page)).toEqual([]);
  await cellLink(page, "broken").click();
  expect(await tooSmallToTouch(page)).toEqual([]);
});

describe("with ten versions", () => {
  const ten = Array.from({ length: 10 }, (_, minor) => `2.${minor}`);
  const steps = [step({ ok: false, failure: "unauthorized" })];
  const wide = renderHtml(results(ten.map((label) => cell({ label, containerd: `${label}.0`, steps }))));

  test.for([desktop, phone])(
    "the names stay in view and cover no focused cell, $width pixels wide",
    async (viewport, context) => {
      const page = await openUrl(context, saved(context, wide), { viewport });
      await cellLink(page, "pulls", "2.0").focus();
      for (const key of ["End", ...Array(9).fill("ArrowLeft")]) {
        await page.keyboard.press(key);
        for (const part of ["h1", ".group th:visible", ".row th", ":focus"])
          expect(await isUncovered(page.locator(part)), part).toBe(true);
      }
    },
  );

  test("paper has each version once, in whole words", async (context) => {
    const page = await openUrl(context, saved(context, wide));
    const text = (await printed(context, page)).join("");
    expect(text.match(/\b2\.\d\.0\b/g)).toEqual(ten.map((label) => `${label}.0`));
    for (const word of [/systemd/g, /unauthorized/g]) expect(text.match(word)).toHaveLength(10);
    expect(await page.locator("table").count()).toBe(1);
  });
});

describe("the filter", () => {
  test("finds a sandbox's image, variables, files, errors, commands, hosts and the journal", async (context) => {
    const page = await open(context);
    const texts = ["pause:3.10", "no_proxy .corp.test", "HTTPS_PROXY=http://p", dropIn, '"second text"', "x509"];
    for (const text of [...texts, '"sudo -E ctr"', "registry.k8s.io:443", '"journal line 77."', '"Use sudo -E, or"']) {
      await page.getByRole("searchbox").fill(text);
      expect(await rowNames(page), text).toEqual(["broken"]);
    }
    await page.getByRole("searchbox").fill('"text second"');
    expect(await rowNames(page)).toEqual([]);
  });

  test("unfolds and highlights what it found", async (context) => {
    const page = await open(context, `${linkTo("broken")}&filter=${encodeURIComponent('"line 77."')}`);
    expect(await page.getByText("journal line 77.").isVisible()).toBe(true);
    expect(await page.evaluate(() => CSS.highlights.get("match").size)).toBe(1);
  });

  test("stays in the address through a cell, a reload and the Back button", async (context) => {
    const page = await open(context);
    await page.getByRole("searchbox").fill("x509 & #");
    await page.getByRole("searchbox").fill("x509");
    await page.getByRole("checkbox", { name: "failed" }).check();
    await page.getByRole("checkbox", { name: "differs" }).check();
    await page.getByRole("combobox").selectOption("2.1");
    await cellLink(page, "broken").click();
    await page.reload();
    expect(await page.locator("aside h2").innerText()).toBe("broken");
    await page.goBack();
    await page.locator("aside").waitFor({ state: "hidden" });
    expect(new URL(page.url()).hash).toBe("#filter=x509&verdict=fail&version=2.1&differs=yes");
    expect(await page.getByRole("searchbox").inputValue()).toBe("x509");
    expect(await page.getByRole("checkbox", { checked: true }).count()).toBe(2);
    expect(await page.getByRole("link").count()).toBe(1);
  });
});

describe("the place in the grid", () => {
  test.for([desktop, phone])("a link scrolls to its row, $width pixels wide", async (viewport, context) => {
    const page = await open(context, linkTo(numbered[70]), viewport);
    if (viewport === desktop) expect(await isUncovered(cellLink(page, numbered[70]))).toBe(true);
    await page.keyboard.press("Escape");
    expect(await isUncovered(cellLink(page, numbered[70]))).toBe(true);
  });

  test.for([desktop, phone])("Esc returns to where the cell was, $width pixels wide", async (viewport, context) => {
    const page = await open(context, "#filter=row", viewport);
    const link = cellLink(page, numbered[60]);
    await link.evaluate((element) => element.scrollIntoView({ block: "center" }));
    const before = await link.boundingBox();
    await link.click();
    if (viewport === desktop) await page.keyboard.press("/");
    await page.keyboard.press("Escape");
    expect(Math.abs((await link.boundingBox()).y - before.y)).toBeLessThan(2);
    expect(await link.evaluate((element) => element === document.activeElement)).toBe(true);
    expect(await page.getByRole("searchbox").inputValue()).toBe("row");
  });

  test("a link that matches no cell says so, and offers the scenario's other versions", async (context) => {
    const page = await open(context, linkTo("odd", "1.4"));
    expect(await page.getByRole("alert").innerText()).toMatch(/matches no cell.*“odd”.*version 1\.4/);
    await page.getByRole("link", { name: "odd [2.0]" }).click();
    expect(await page.locator("aside h2").innerText()).toBe("odd");
    expect(await page.getByRole("alert").count()).toBe(0);
  });
});

describe("a cell", () => {
  test("shows each step's command line, variables and shell, with each write in its place", async (context) => {
    const page = await open(context, linkTo("broken"));
    const summaries = await page.locator(".cards > li > details > summary").allInnerTexts();
    expect(summaries.map((text) => text.replace(/\s+/g, " "))).toEqual([
      expect.stringContaining("write 1 of 2, overwritten later"),
      expect.stringMatching(/^1\. pull.* env HTTPS_PROXY=http:\/\/p:3128 sudo ctr image pull .*user's login shell/),
      expect.stringContaining("write 2 of 2, final"),
      expect.stringMatching(/^2\. pull.* sudo -E ctr image pull/),
      expect.stringMatching(/^3\. sandbox.*CRI RunPodSandbox/),
    ]);
  });

  test("stands out if it is the odd version, and names the step that differs", async (context) => {
    const page = await open(context, linkTo("odd", "2.0"));
    const marked = await page
      .locator(".row a", { hasText: "≠ differs from" })
      .evaluateAll((all) => all.map(({ hash }) => hash));
    expect(marked).toEqual([linkTo("broken"), linkTo("odd", "2.0")]);
    expect(await page.locator("aside .notice").innerText()).toMatch(
      /Differs from 1\.7 and 2\.1\. Step 2 .*dial-timeout/,
    );
    expect(await page.locator("summary", { hasText: "differs here" }).innerText()).toMatch(/^2\. pull/);
  });

  test("shows a cause's backticks as code, and leaves those of a quoted value", async (context) => {
    const page = await open(context, linkTo("broken"));
    expect(await page.locator(".about dd").allInnerTexts()).toEqual([
      "sudo resets <b>all</b>.",
      "Use sudo -E, or one ` alone.",
    ]);
    expect(await page.locator(".about code").allInnerTexts()).toEqual(["sudo", "sudo -E"]);
    expect(await page.locator(".reason > pre").innerText()).toBe(
      "Line 9: expected '`a`'\nLikely cause: sudo drops it.",
    );
  });

  test("opens at the step that broke, and is marked if it changed since the baseline", async (context) => {
    const steps = [timedOut, step({ ok: false, failure: "proxy-denied" }), step()];
    const failed = cell({ verdict: "fail", reason: "Line 9: no\n- `a`\n+ `b`", steps, brokeAt: { line: 9, step: 1 } });
    const passed = cell({ label: "2.1", steps: steps.with(1, step()) });
    const changes = [{ ...failed, change: "verdict", description: "pass → fail" }];
    const page = await openUrl(context, saved(context, renderHtml(results([failed, passed], { changes }))));
    const links = page.locator(".row a");
    expect(await links.allInnerTexts()).toEqual([
      expect.stringMatching(/step 2: proxy-denied\s+Δ changed/),
      expect.not.stringContaining("Δ"),
    ]);
    await links.first().click();
    expect(await page.locator(".cards > li > details[open] > summary").allInnerTexts()).toEqual([
      expect.stringMatching(/^2\. pull[^]*the scenario failed here/),
    ]);
    expect(await page.locator(".reason > pre").innerText()).toBe(failed.reason);
  });

  test("of the released version's results still opens", async (context) => {
    const released = JSON.parse(readFileSync(packagePath("test/release/results.json"), "utf8"));
    const page = await openUrl(context, saved(context, renderHtml(released)));
    await page.locator(".row a").click();
    expect(await page.locator("summary b", { hasText: /^\d+\. / }).count()).toBe(released.cells[0].steps.length);
  });
});
