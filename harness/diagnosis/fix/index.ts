// The words of a fix are made from the change that was run, and only here.
import type { Remedy } from "../findings.js";
import type { Secrets } from "../quoting/secrets.js";
import { cntlmUrl, type Setup } from "../setup.js";
import { patchBetween } from "./patch.js";
import { pullSteps } from "./pull.js";
import type { FixStep } from "./step.js";
import { takeEffectSteps } from "./take-effect.js";
import { worldSteps } from "./world.js";

export type { FixStep } from "./step.js";
export { changesWorld } from "./world.js";

/** It holds no secret. To redact its diff or a command again could break it. */
export interface Fix {
  diff: Buffer;
  /** In order. */
  steps: FixStep[];
  /** The words of each step but the diff's, and then the remedy's caveats. */
  instructions: string[];
  /** Takes every step that has commands, and stops at the first that fails. Empty if the files need an edit by hand. */
  command: string;
}

function cntlmSteps(before: Setup, { hasCntlm, network }: Setup): FixStep[] {
  if (!hasCntlm || before.hasCntlm) return [];
  const [proxy, listen] = [`${network.proxy.host}:${network.proxy.port}`, new URL(cntlmUrl).host];
  const words = `Install cntlm. In /etc/cntlm.conf give it your Username, Domain and Password, "Proxy ${proxy}" and "Listen ${listen}", and start it.`;
  return [{ do: "install-cntlm", proxy, listen, words, commands: [] }];
}

function commandFor(steps: readonly FixStep[]): string {
  if (steps.some((step) => step.do === "edit" && step.commands.length === 0)) return "";
  return steps.flatMap(({ commands }) => commands.map((command) => `sudo ${command}`)).join(" && ");
}

/** `secrets` must have been taught the remedy's set-up. */
export function fixOf(before: Setup, { setup: after, caveats = [] }: Remedy, secrets: Secrets): Fix {
  const { diff, steps: inFiles } = patchBetween(before.files, after.files, secrets);
  const steps = [
    ...worldSteps(before, after),
    ...cntlmSteps(before, after),
    ...inFiles,
    ...takeEffectSteps(before, after),
    ...pullSteps(before, after),
  ].map((step) => ({
    ...secrets.redactAll(step, new Set(["do"])),
    commands: step.commands,
  }));
  const told = steps.filter((step) => step.do !== "apply-diff").map(({ words }) => words);
  const instructions = [...told, ...new Set(caveats.map((caveat) => secrets.redact(caveat)))];
  return { diff, steps, instructions, command: commandFor(steps) };
}
