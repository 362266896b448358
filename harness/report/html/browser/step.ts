import { nameFailure } from "../../../evidence/describe-step.js";
import { counted } from "../../../evidence/counted.js";
import { formatBytes } from "../../../evidence/excerpt.js";
import type { Step } from "../../../evidence/results.js";
import type { VariableFate } from "../../../evidence/settings.js";
import type { TrafficEvent } from "../../../evidence/traffic.js";
import { drawDiagram } from "./diagram.js";
import { fold, html, section, table, type Child } from "./dom.js";
import { duration, joined } from "./words.js";

const settingFates: Record<VariableFate["status"], string> = {
  "in-effect": "✓ in effect",
  missing: "✕ not in the process",
  differs: "≠ differs",
  "not-running": "✕ unit not running",
};

function distinct(words: string[]): string {
  return [...new Set(words)].join(", ");
}

function hostRow(host: string, events: TrafficEvent[]): Child[] {
  const requests = events.filter(({ seenBy }) => seenBy !== "dns");
  const routes = requests.map(({ seenBy, from }) => (seenBy === "proxy" || from === "proxy" ? "proxy" : "direct"));
  const refusals = events.filter(({ blocked }) => blocked).map(({ seenBy, answer }) => `${answer} (${seenBy})`);
  // The proxy and the registry both count a transfer that passes through both.
  const bytesSeenBy = (part: string): number =>
    events.reduce((sum, { seenBy, bytes = 0 }) => sum + (seenBy === part ? bytes : 0), 0);
  const bytes = Math.max(bytesSeenBy("proxy"), bytesSeenBy("registry"));
  return [
    html("code", {}, host),
    distinct(requests.flatMap(({ port }) => port?.toString() ?? [])),
    distinct(routes) || "looked up",
    bytes > 0 ? formatBytes(bytes) : "–",
    refusals.length > 0 ? html("span", { class: "bad" }, `✕ ${distinct(refusals)}`) : "none",
  ];
}

function drawHosts(traffic: TrafficEvent[]): HTMLElement {
  const hosts = [...new Set(traffic.map(({ host }) => host))];
  const rows = hosts.map((host) =>
    hostRow(
      host,
      traffic.filter((event) => event.host === host),
    ),
  );
  return table(["Host", "Port", "Route", "Size", "Refusals"], rows);
}

function drawSettings(settings: VariableFate[]): HTMLElement {
  const rows = settings.map(({ name, file, line, written, effective, status, logged }) => [
    [html("code", { class: "name" }, name), html("small", { title: file }, `${file.split("/").at(-1)}:${line}`)],
    html("code", {}, written),
    [
      html("span", { class: status === "in-effect" ? "good" : "bad" }, settingFates[status]),
      status === "differs" && html("div", {}, html("code", {}, effective)),
      logged && html("small", {}, `systemd logged: ${logged}`),
    ],
  ]);
  return table(["Variable", "Written", "Effective"], rows);
}

function drawEvidence(step: Step): Child[] {
  const { ok, subject, message, traffic, settings, client } = step;
  const journal = step.journal.trimEnd();
  const journalHeading = [html("b", {}, "Journal"), html("small", {}, counted(journal.split("\n").length, "line"))];
  return [
    (subject.length > 60 || subject.includes("\n")) && html("pre", {}, subject),
    traffic.length > 0 && section("On the wire", drawDiagram(step)),
    traffic.length === 0 && client && html("p", { class: "quiet" }, "The lab saw no traffic."),
    message && section(ok ? "Output" : "Raw error", html("pre", { class: !ok && "error" }, message)),
    traffic.length > 0 && section("Hosts touched", drawHosts(traffic)),
    settings.length > 0 && section("Written against effective", drawSettings(settings)),
    journal
      ? fold(journalHeading, !ok, () => [html("pre", {}, journal)])
      : html("p", { class: "quiet" }, "Nothing was logged in the journal."),
  ];
}

function drawSummary(step: Step, nameNode: boolean): Child[] {
  const { action, subject, client, node, ok, route, seconds, settings } = step;
  const lost = settings.filter(({ status }) => status === "missing" || status === "differs").length;
  return [
    html("b", {}, action),
    html("code", { class: "subject" }, subject),
    lost > 0 && html("span", { class: "tag" }, `≠ ${lost} not in effect`),
    html("span", { class: ok ? "good" : "bad" }, ok ? "✓ ok" : `✕ ${nameFailure(step) ?? "failed"}`),
    html("small", {}, joined(nameNode && node, client, route !== "none" && `via ${route}`, duration(seconds * 1000))),
  ];
}

/** Only the steps that tell the story start open. `failed` adds the last one, which is what was being judged. */
export function drawSteps(steps: Step[], failed: boolean): HTMLElement {
  const telling = steps.find(({ ok }) => !ok) ?? steps.findLast(({ traffic }) => traffic.length > 0) ?? steps.at(-1);
  const severalNodes = new Set(steps.map(({ node }) => node)).size > 1;
  const items = steps.map((step) => {
    const open = step === telling || (failed && step === steps.at(-1));
    return html(
      "li",
      {},
      fold(drawSummary(step, severalNodes), open, () => drawEvidence(step)),
    );
  });
  return html("ol", { class: "cards steps" }, items);
}
