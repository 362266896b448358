import { semver } from "../../support/libraries.js";
import { StandIns } from "../../formats/secrets/stand-ins.js";
import { groupsOf } from "../../evidence/groups-of.js";
import type { VersionOutcome, Reproduction } from "../outcome.js";
import type { Observation } from "../../diagnosis/findings.js";
import { unitStem } from "../../diagnosis/places.js";
import { actionsFor } from "../rebuild/plan.js";
import type { Setup } from "../../diagnosis/setup.js";
import { fillerSource, literal } from "./literals.js";
import { lastStep } from "../search.js";
import { listed } from "../../evidence/listed.js";
import { textsOf, type Secrets } from "../../diagnosis/quoting/secrets.js";
import { statementFor } from "./scenario-calls.js";

const heading = `// Written by \`pullrig repro\`. Run it with: pullrig run repro.scenario.ts
// Passwords, tokens and header values are stand-ins of the same shape.
// Lines that were kept out of the lab are blank.
import { expect, scenario, type Lab, type Step } from "pullrig";`;

/** A set-up as the body of a function, and what it did on one version. */
interface TriedBody {
  onVersion: VersionOutcome;
  body: string;
  observed: Observation;
}

function bodyOf(setup: Setup): string {
  const standIns = new StandIns(textsOf(setup));
  const actions = actionsFor(setup);
  return actions.map((action) => `  ${statementFor(action, unitStem(setup.runtime.unit), standIns)}`).join("\n");
}

/** The release series, unless two builds of one series were tried. */
function rangeOf({ observed }: VersionOutcome, all: readonly VersionOutcome[]): string {
  const series = (version: string): string => `${semver().coerce(version)?.major}.${semver().coerce(version)?.minor}`;
  const own = series(observed.containerd);
  const isShared = all.filter((other) => series(other.observed.containerd) === own).length > 1;
  return isShared ? String(semver().coerce(observed.containerd)) : own;
}

function printTrials(
  trials: TriedBody[],
  name: string,
  title: string,
  all: VersionOutcome[],
  secrets: Secrets,
): string[][] {
  const setups = groupsOf(trials, ({ body }) => body);
  return setups.map((sharing, index) => {
    const call = index === 0 ? name : `${name}${index + 1}`;
    const outcomes = groupsOf(sharing, ({ observed }) => [lastStep(observed).failure, lastStep(observed).route]);
    const scenarios = outcomes.map((group) => {
      const [{ observed, onVersion }] = group;
      const { failure, route } = lastStep(observed);
      const ranges = [...new Set(group.map((trial) => rangeOf(trial.onVersion, all)))];
      const cause = secrets.redact(onVersion.causes.map(({ explanation }) => explanation).join(" "));
      const options = {
        containerd: ranges.join(" || "),
        about: failure && cause ? { code: onVersion.causes[0]!.code, cause } : undefined,
      };
      const words = `${title} ${failure ? `fails with ${failure}` : "pulls"} on ${listed(group.map((trial) => trial.onVersion.label))}`;
      const via = literal({ via: route });
      return [
        `scenario(\n  ${literal(words)},\n  ${literal(options)},\n  async ({ lab }) => {`,
        `    expect(await ${call}(lab)).${failure ? `toFailWith(${literal(failure)}, ${via})` : `toSucceed(${via})`};`,
        "  },\n);",
      ].join("\n");
    });
    return [...scenarios, `async function ${call}(lab: Lab): Promise<Step> {\n${sharing[0].body}\n}`];
  });
}

/** repro.scenario.ts: the actions that `repro` performed, and what each version made of them. */
export function printScenario({ outcomes }: Reproduction, secrets: Secrets): string {
  if (outcomes.length === 0) return "";
  const asFound = outcomes.map((onVersion) => ({
    onVersion,
    body: bodyOf(onVersion.setup),
    observed: onVersion.observed,
  }));
  const fixed = outcomes.flatMap((onVersion) => {
    if (!onVersion.fix) return [];
    const { setup: mended, observed } = onVersion.fix;
    const egress = mended.network.egress === "open" ? "open" : "reject";
    return { onVersion, observed, body: bodyOf({ ...mended, network: { ...mended.network, egress } }) };
  });
  const parts = [
    ...printTrials(asFound, "asFound", "the customer's set-up", outcomes, secrets),
    ...printTrials(fixed, "withFix", "the fixed set-up", outcomes, secrets),
  ].flat();
  const helpers = parts.some((part) => part.includes("...filler(")) ? [fillerSource] : [];
  return `${[heading, ...parts, ...helpers].join("\n\n")}\n`;
}
