import { describeRoute, nameFailure } from "../../../evidence/outcome-words.js";
import { counted } from "../../../evidence/counted.js";
import { formatBytes } from "../../../evidence/excerpt.js";
import type { Step } from "../../../evidence/results.js";
import type { VariableFate } from "../../../evidence/settings.js";
import type { TrafficEvent } from "../../../evidence/traffic.js";
import { shellWords } from "../../../support/shell-words.js";
import { drawDiagram } from "./diagram.js";
import { breakable, fold, section, table } from "./parts.js";
import { view, type Child, type View } from "./view.js";
import { duration, joined } from "./words.js";

const settingFates: Record<VariableFate["status"], string> = {
  "in-effect": "✓ in effect",
  missing: "✕ not set",
  differs: "≠ has another value",
  "not-running": "✕ the unit is not running",
};

const shellNotes: Record<string, string> = {
  root: "as root, with no login shell",
  login: "in root's login shell",
  sudo: "in an ordinary user's login shell",
  "sudo -E": "in an ordinary user's login shell",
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
    view("code", {}, host),
    distinct(requests.flatMap(({ port }) => port?.toString() ?? [])),
    distinct(routes) || "DNS lookup only",
    bytes > 0 ? formatBytes(bytes) : "–",
    refusals.length > 0 ? view("span", { class: "bad" }, `✕ ${distinct(refusals)}`) : "–",
  ];
}

function drawHosts(traffic: TrafficEvent[]): View {
  const hosts = [...new Set(traffic.map(({ host }) => host))];
  const rows = hosts.map((host) =>
    hostRow(
      host,
      traffic.filter((event) => event.host === host),
    ),
  );
  return table(["Host", "Port", "Route", "Size", "Refused with"], rows);
}

function drawSettings(settings: VariableFate[]): View {
  const rows = settings.map(({ name, file, line, written, effective, status, logged }) => [
    view("code", { class: "name" }, name),
    [
      view("code", {}, written),
      view("small", {}, breakable(`${file}:${line}`)),
      logged && view("small", {}, `systemd logged: ${logged}`),
    ],
    [
      view("span", { class: status === "in-effect" ? "good" : "bad" }, settingFates[status]),
      status === "differs" && view("div", {}, view("code", {}, effective)),
    ],
  ]);
  return table(["Variable", "As written", "In the process"], rows);
}

function drawEvidence(step: Step): Child {
  const { ok, message, traffic, settings } = step;
  const journal = step.journal.trimEnd();
  const journalHeading = [view("b", {}, "Journal"), view("small", {}, counted(journal.split("\n").length, "line"))];
  return [
    traffic.length > 0 && section("Network traffic", drawDiagram(step)),
    message && section(ok ? "Output" : "Error message", view("pre", { class: !ok && "error" }, message)),
    traffic.length > 0 && section("Hosts contacted", drawHosts(traffic)),
    settings.length > 0 && section("Environment variables of the systemd unit", drawSettings(settings)),
    journal && fold(journalHeading, !ok, view("pre", {}, journal)),
  ];
}

/** It shows while the step is folded, since a failing pull and its fix may differ in nothing else. */
function drawInvocation({ commands = [], call, env = [], as = "" }: Step, facts: string): View {
  const variables = env.length > 0 ? ["env", ...env] : [];
  const sudo = as.startsWith("sudo") ? as.split(" ") : [];
  const line = commands.map((words) => shellWords([...variables, ...sudo, ...words])).join("; ");
  const unused = !line && env.length > 0 && `no command ran, so nothing received ${shellWords(env)}`;
  const note = joined(call, as && (shellNotes[as] ?? `as ${as}`), unused, facts);
  return view("span", { class: "invocation" }, line && view("code", {}, line), view("small", {}, note));
}

interface Showing {
  number: number;
  open: boolean;
  nameNode: boolean;
  /** It is the first step at which this version differs from the others. */
  differs: boolean;
  /** It did not end as the scenario expects. */
  broke: boolean;
}

export function drawStep(step: Step, { number, open, nameNode, differs, broke }: Showing): View {
  const { action, subject, commands, client, node, ok, route, seconds, settings } = step;
  const lost = settings.filter(({ status }) => status === "missing" || status === "differs").length;
  // A step with only DNS lookups has no route either.
  const routeTaken = route === "none" && step.traffic.length > 0 ? "only DNS lookups" : describeRoute(route);
  const summary = [
    view("b", {}, `${number}. ${action}`),
    view("code", { class: "subject" }, !(action === "run" && commands) && breakable(subject)),
    broke && view("span", { class: "badge fail" }, "the scenario failed here"),
    differs && view("span", { class: "tag" }, "≠ differs here"),
    lost > 0 && view("span", { class: "badge rig-error" }, `${counted(lost, "variable")} not in effect`),
    view("span", { class: ok ? "good" : "bad" }, ok ? "✓ ok" : `✕ ${nameFailure(step) ?? "failed"}`),
    drawInvocation(step, joined(nameNode && node, client, routeTaken, duration(seconds * 1000))),
  ];
  return fold(summary, open, drawEvidence(step));
}
