import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { printable } from "../../evidence/printable.js";
import type { Results } from "../../evidence/results.js";
import { packagePath } from "../../support/paths.js";
import { pageOf, type Page } from "./page.js";

function bundled(name: string): string {
  return readFileSync(packagePath("dist/report-page", name), "utf8");
}

function allowed(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

/** With no "<" in it, the data can neither end its element nor open a comment. */
function embedded(page: Page): string {
  // A diff is copied exactly, so the script spells it out only where it draws it.
  const spellOut = (key: string, value: unknown): unknown =>
    typeof value === "string" && key !== "diff" ? printable(value.replaceAll("\r\n", "\n")) : value;
  return JSON.stringify(page, spellOut).replaceAll("<", "\\u003c");
}

/** One file that opens offline. Users' text is in it only as JSON, which the script sets as text. */
export function renderPage(page: Page): string {
  const [script, style] = [bundled("main.js"), bundled("style.css")];
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(script)}`,
    `style-src ${allowed(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pullrig report</title>
<style>${style}</style>
</head>
<body>
<p>This report is drawn by a script. If nothing appears, save the file and open it from disk, or read ${page.repro ? "repro.json" : "summary.md"}.</p>
<script type="application/json" id="page">${embedded(page)}</script>
<script>${script}</script>
</body>
</html>
`;
}

export function renderHtml(results: Results): string {
  return renderPage(pageOf(results));
}
