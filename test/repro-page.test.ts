import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createTwoFilesPatch } from "diff";
import { expect, test } from "vitest";
import { renderPage } from "../harness/report/html/index.js";
import { reproPageOf } from "../harness/report/html/page.js";
import { cutOff, printed, saved, sharedBrowser, tooSmallToTouch } from "./testing/browser.js";
import { cell, timedOut } from "../harness/report/testing/results.js";
import { packagePath } from "../harness/support/paths.js";
import { project, pullrig } from "./testing/cli.js";
import { needs, skipWithout } from "./testing/host-needs.js";

const openUrl = sharedBrowser();

const markup = "</script><img src=x>";
const apply = "patch -d / -p1 < fix.diff && systemctl daemon-reload && systemctl restart docker";
const lines = ["[Service]", 'Environment="HTTP_PROXY=http://proxy.test:3128"', "", `# ${markup}`];
const cause = {
  heading: "Cause",
  place: "/etc/systemd/system/docker.service.d/proxy.conf:8",
  explanation: `Only HTTP_PROXY is set. ${markup}`,
  inFile: { first: 7, blamed: 8, lines },
};
const diffOf = (before, after) => createTwoFilesPatch("a/proxy.conf", "b/proxy.conf", before, after);
const fix = { heading: "Fix", diff: diffOf("HTTP_PROXY=p\n", "HTTPS_PROXY=p\n"), instructions: [] };
const mend = { causes: [cause], fix };
const story = { versions: "docker 26.1", failed: true, outcome: "The pull fails.", proved: true };
const sentenceLists = ["restsOn", "doubts", "warnings", "notes", "toTry", "assumptions"];
const lists = [...sentenceLists, "alternatives", "unexplained", "used", "ignored", "leftOut"];

async function open(context, fields, cells = []) {
  const verdict = {
    ...Object.fromEntries(lists.map((name) => [name, []])),
    ...{ verdict: "proved", title: "Proved", image: "quay.io/acme/app:1", fixDiff: "" },
    ...{ findings: [mend], stories: [story] },
    ...fields,
  };
  const url = saved(context, renderPage(reproPageOf(verdict, cells)));
  return openUrl(context, url, { permissions: ["clipboard-read", "clipboard-write"] });
}

async function copied(page, name, index = 0) {
  await page.getByRole("button", { name }).nth(index).click();
  await page.locator(`button:text("${name}") + :text("Copied.")`).nth(index).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

test.for([
  ["tabs, accents and no last line end", "utf8", `\t# é ${markup}\x1b[0m \n\nHTTP_PROXY=p`],
  ["a byte-order mark and CRLF", "utf8", "\ufeff[Service]\r\nHTTP_PROXY=p\r\n"],
  ["Latin-1", "latin1", "# é\nHTTP_PROXY=p\n"],
])("patch accepts what the buttons give for a file with %s", async ([, encoding, before], context) => {
  skipWithout(context, needs.gnuPatch);
  const after = before.replace("HTTP_", "HTTPS_");
  const fixDiff = Buffer.from(diffOf(before, after), encoding);
  const cwd = project(context);
  const page = await open(context, { fixDiff: fixDiff.toString("base64"), apply });
  const patched = (input) => {
    writeFileSync(join(cwd, "proxy.conf"), before, encoding);
    execFileSync("patch", ["-p1", "--batch", "--fuzz=0"], { cwd, input });
    return readFileSync(join(cwd, "proxy.conf"), encoding);
  };

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save fix.diff").click()]);
  const bytes = readFileSync(await download.path());
  expect(download.suggestedFilename()).toBe("fix.diff");
  expect(bytes).toEqual(fixDiff);
  expect(patched(bytes)).toBe(after);
  if (encoding === "utf8") expect(patched(await copied(page, "Copy fix.diff"))).toBe(after);
  else expect(await page.getByText("Copy fix.diff").count()).toBe(0);
  expect(await copied(page, "Copy the command")).toBe(apply);
});

test("the page leads with the verdict, and shows the blamed line in its file", async (context) => {
  const page = await open(context, {
    standIn: markup,
    warnings: [markup],
    error: { heading: "The customer's error", text: markup },
    unexplained: [{ source: "log:3", text: markup }],
  });
  expect(await page.locator("main").innerText()).toMatch(
    /^✓\s+Proved[^]*customer's error[^]*Cause[^]*Unexplained[^]*In the lab/i,
  );
  expect(await page.locator(".in-file > *").allTextContents()).toEqual(lines);
  expect(await page.locator('mark[data-line="8"]').textContent()).toBe(lines[1]);
  expect(await page.getByText(markup).count()).toBe(6);
  expect(await page.locator("img").count()).toBe(0);
});

test("an ambiguous answer shows one command, and each alternative with its own diff to copy", async (context) => {
  const other = { ...fix, diff: diffOf("\ufeffA=1\r\n", "\ufeffA=2\x1b\r\n") };
  const page = await open(context, {
    verdict: "ambiguous",
    findings: [],
    stories: [],
    alternatives: [
      { network: "The registry is down.", ...mend },
      { network: "Only the proxy reaches it.", ...mend, fix: other },
    ],
    nextCheck: {
      heading: "Run this",
      command: "curl -v https://quay.io/v2/",
      meanings: ["A refusal means the first."],
    },
  });
  expect(await page.locator("h2").allTextContents()).toEqual([
    "Run this",
    "Possibility 1: The registry is down.",
    "Possibility 2: Only the proxy reaches it.",
  ]);
  expect(await copied(page, "Copy the command")).toBe("curl -v https://quay.io/v2/");
  expect([await copied(page, "Copy the diff"), await copied(page, "Copy the diff", 1)]).toEqual([fix.diff, other.diff]);
  expect(await page.getByText("fix.diff").count()).toBe(0);
  expect(await page.locator(".added").last().textContent()).toMatch(/A=2\\x1b\n$/);
});

test("a cannot-tell page announces no possibilities", async (context) => {
  const cwd = project(context);
  await pullrig(["repro", packagePath("test/cases/ipv6-proxy/node"), "--image", "quay.io/acme/app:1"], { cwd });
  const page = await openUrl(context, pathToFileURL(join(cwd, "pullrig-repro/report.html")).href);
  expect(await page.locator("h2").allTextContents()).toContain("To learn more, run this on the node");
  expect(await page.locator("main").innerText()).not.toMatch(/which (one|it is)|possibilit/i);
});

test("backticks become code in every sentence, and stay in the customer's own lines", async (context) => {
  const sentence = "Run `systemctl daemon-reload`.";
  const causes = [{ heading: "Cause", explanation: sentence, text: "A=`date`" }];
  const page = await open(context, {
    ...Object.fromEntries(sentenceLists.map((name) => [name, [sentence]])),
    standIn: sentence,
    findings: [{ causes, fix: { ...fix, instructions: [sentence] } }],
    nextCheck: { heading: "Run this", command: "true", meanings: [sentence] },
  });
  expect(await page.locator("code", { hasText: "systemctl daemon-reload" }).count()).toBe(10);
  expect((await page.locator("main").textContent()).match(/`.*?`/g)).toEqual(["`date`"]);
});

test("it prints whole, with its folded lists and the failing cell, and fits a phone", async (context) => {
  const used = Array.from({ length: 90 }, (_, index) => `/etc/systemd/system/containerd.service.d/proxy-${index}.conf`);
  const failing = cell({ verdict: "fail", steps: [{ ...timedOut, message: "dial tcp: i/o timeout" }] });
  const page = await open(context, { used, apply }, [failing]);
  const sheets = await printed(context, page);
  expect(sheets.length).toBeGreaterThan(1);
  for (const text of [...used, "dial tcp: i/o timeout"]) expect(sheets.join("")).toContain(text);

  await page.setViewportSize({ width: 360, height: 740 });
  expect(await cutOff(page, "main")).toEqual([]);
  expect(await tooSmallToTouch(page)).toEqual([]);
});
