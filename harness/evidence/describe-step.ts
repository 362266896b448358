import { abridge } from "./abridge.js";
import { excerpt } from "./excerpt.js";
import { withoutChatter } from "./journal.js";
import type { Step } from "./results.js";
import { describeSetting } from "./settings.js";
import { describeEvent } from "./traffic.js";

const shownEvents = 12;
const outputRoom = { lines: 30, characters: 6000 };
const journalRoom = { lines: 10, characters: 4000 };

export function indent(text: string, prefix = "  "): string {
  return text.replace(/^(?=.)/gm, prefix);
}

export function nameStep({ action, subject, client }: Step): string {
  return `${action} ${excerpt(subject.replace(/\s+/g, " ").trim(), 100)}${client ? ` by ${client}` : ""}`;
}

function routeHeading({ route, traffic }: Step): string {
  return {
    proxy: "Route: through the proxy",
    direct: "Route: direct, not through the proxy",
    mixed: "Route: partly through the proxy, and partly direct",
    none: `Route: no network traffic${traffic.some(({ seenBy }) => seenBy === "dns") ? " except DNS lookups" : ""}`,
  }[route];
}

function section(title: string, body: string): string[] {
  return body.trim() ? [title, indent(body.trimEnd())] : [];
}

function errorSection({ action, message }: Step): string[] {
  const shown = abridge(message, outputRoom);
  const watch = action === "run" ? ", and --show-output prints it all" : "";
  return section(shown === message ? "Raw error" : `Raw error, in part (report.html has up to 16 KB${watch})`, shown);
}

/** All that someone needs to understand a step without running it again. */
export function describeStep(step: Step, title = "Step"): string {
  const events = step.traffic.slice(-shownEvents).map(describeEvent);
  if (step.traffic.length > shownEvents) events.unshift(`(${step.traffic.length - shownEvents} earlier records)`);
  return [
    `${title}: ${nameStep(step)}, on ${step.node}, ${step.seconds.toFixed(1)} s`,
    ...(step.ok ? [] : errorSection(step)),
    routeHeading(step),
    ...events.map((event) => indent(event)),
    ...section("Environment variables in the systemd unit's files", step.settings.map(describeSetting).join("\n")),
    ...section("Journal", abridge(withoutChatter(step.journal), journalRoom)),
  ].join("\n");
}
