import { codeBlock } from "../../harness/report/markdown-text.js";
import { failureKinds } from "../../harness/evidence/failure-kinds.js";
import { groupsOf } from "../../harness/evidence/groups-of.js";
import type { Catalogue, Failure, SetUp } from "../../harness/evidence/catalogue.js";
import { shownOn } from "./shown-on.js";

const introduction = `# Catalogue of failures

Search this page for the end of your error message. Under each message are its known causes. Each cause links to a
scenario that reproduces it on a real node and then tests the fix. \`npx pullrig run scenarios\` runs them all.

The messages are the programs' own, without prefixes such as \`failed to pull and unpack image\`. \`…\`, \`ADDRESS\`, \`PORT\`,
\`TIME\` and \`N\` replace the parts that vary. Your message may differ in three ways:

- Most scenarios have a firewall that rejects direct traffic. If yours drops it, the same causes give \`i/o timeout\` in
  place of \`connection refused\`.
- \`Deadline exceeded\` comes from pullrig's CRI client. A client written in Go, such as the kubelet, says
  \`context deadline exceeded\`.
- Docker reports the same timeout in several wordings, at random. Where this page has
  \`request canceled while waiting for connection\`, yours may have \`context deadline exceeded\` or \`i/o timeout\`.

This page is generated from a run: change a scenario's \`about\`, then run \`node scripts/catalogue.js RESULTS_DIR\`.`;

const workingTitle = "Set-ups that look wrong but work";

/** A sentence for a table cell. Only its code spans are Markdown. */
function prose(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/`[^`]+`|https?:\/\/(?:\S*[^\s.,])?|[\\*_[\]<>&~$`]/g, (part) =>
      part.length === 1 ? `\\${part}` : part.startsWith("`") ? part : `\`${part.replaceAll("`", "")}\``,
    )
    .replaceAll("|", "\\|");
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function links({ file, scenario, report }: SetUp): string {
  const own = `[${prose(scenario)}](../scenarios/${encodeURI(file)})`;
  const [, repository, number] = /^([\w.-]+\/[\w.-]+)#(\d+)$/.exec(report ?? "") ?? [];
  if (repository) return `${own}, based on [${prose(`${report}`)}](https://github.com/${repository}/issues/${number})`;
  return report ? `${own}, based on ${prose(report)}` : own;
}

const scenarioOf = ({ file, scenario }: SetUp): string => JSON.stringify([file, scenario]);
const kindLink = (kind: string): string => `[\`${kind}\`](#${kind})`;

/** The versions on which a scenario fails in this way, and what it does on the others. */
function versionsCell(own: [Failure, ...Failure[]], { failures, working, versions }: Catalogue): string {
  const labels = own.flatMap((failure) => failure.versions);
  const elsewhere = (entry: SetUp): boolean =>
    scenarioOf(entry) === scenarioOf(own[0]) && entry.versions.some((label) => !labels.includes(label));
  const otherKinds = groupsOf(failures.filter(elsewhere), ({ kind }) => kind);
  return [
    shownOn(own, versions),
    ...otherKinds.map((group) => `${kindLink(group[0].kind)} on ${shownOn(group, versions)}`),
    ...working.filter(elsewhere).map((entry) => `works on ${shownOn([entry], versions)}`),
  ].join("; ");
}

/** Causes that give the same messages share a table. */
function kindSection(failures: [Failure, ...Failure[]], catalogue: Catalogue): string[] {
  const byScenario = groupsOf(failures, scenarioOf);
  const byMessages = groupsOf(byScenario, (own) =>
    own.map(({ message, versions }) => (own.length > 1 ? [message, versions] : message)),
  );
  const blocks = byMessages.flatMap((causes) => {
    const wordings = groupsOf(causes.flat(), ({ message }) => message);
    const lines = wordings.map((group) =>
      wordings.length > 1 ? `# ${shownOn(group, catalogue.versions)}\n${group[0].message}` : group[0].message,
    );
    const rows = causes.map((own) => [
      prose(own[0].cause),
      prose(own[0].fix ?? ""),
      versionsCell(own, catalogue),
      links(own[0]),
    ]);
    return [codeBlock(lines.join("\n")), table(["Cause", "Fix", "Reproduced on", "Scenario"], rows)];
  });
  return [`## ${failures[0].kind}`, ...blocks];
}

function absentKinds({ failures }: Catalogue): string {
  const absent = failureKinds.filter((kind) => !failures.some((failure) => failure.kind === kind));
  const names = absent.toSorted().map((kind) => `\`${kind}\``);
  return `No scenario on this page gives these [failure kinds](reference/scenarios.md#failure-kinds), so it has no message for them: ${names.join(", ")}.`;
}

/** The text of docs/catalogue.md, before it is formatted. */
export function cataloguePage(catalogue: Catalogue): string {
  const { failures, working, versions } = catalogue;
  const kinds = groupsOf(failures, ({ kind }) => kind);
  const failing = new Set(failures.map(scenarioOf));
  const harmless = working.filter((entry) => !failing.has(scenarioOf(entry)));
  const contents = [
    ...kinds.map(([{ kind }]) => `- ${kindLink(kind)}`),
    `- [${workingTitle}](#${workingTitle.toLowerCase().replaceAll(" ", "-")})`,
  ];
  const parts = [
    introduction,
    `"Every containerd" means ${versions.join(", ")}. "Any containerd" marks a scenario that runs once, because the containerd version makes no difference to it.`,
    contents.join("\n"),
    absentKinds(catalogue),
    ...kinds.flatMap((group) => kindSection(group, catalogue)),
    `## ${workingTitle}`,
    table(
      ["Scenario", "What happens", "Tested on"],
      harmless.map((entry) => [links(entry), prose(entry.cause), shownOn([entry], versions)]),
    ),
  ];
  return `${parts.join("\n\n")}\n`;
}
