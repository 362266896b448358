import { z } from "zod";
import { causeSchema as cause, findingsSchema, fixSchema } from "../../diagnosis/answer/schema.js";
import { reproVerdicts } from "../outcome.js";
import { routes } from "../../evidence/traffic.js";

const text = z.string();
const sentences = z.array(text);
const failure = text.describe("A kind of failure. Later releases add kinds.");
const route = z.enum(routes).describe("From the lab's records of the traffic.");

const fix = fixSchema.extend({
  proved: z.boolean().describe("With the diff and the instructions, a fresh node pulled by the right route."),
  outcome: z.looseObject({ failure: failure.nullable(), route }).optional().describe("What the fixed set-up did."),
});

const result = z.looseObject({
  label: text.default("").describe("The version as --containerd names it."),
  containerd: text.describe("What the binary reports."),
  program: z.looseObject({ name: text, version: text }).optional().describe("What fetched, if not containerd."),
  systemd: text.default(""),
  reproduced: z.boolean().describe("It failed, and in the way that the log shows if there is one."),
  matchesLog: z.boolean().nullable().describe("Null without a log."),
  failure: failure.nullable(),
  route,
  message: text.default("").describe("The real program's own words."),
  causes: z.array(cause),
  fix,
});

const alternative = z.looseObject({ network: text.describe("In words."), causes: z.array(cause), fix });

/** Published as schemas/repro.schema.json. */
export const reproSchema = z
  .looseObject({
    formatVersion: z.literal(1),
    verdict: z.enum(reproVerdicts).optional().describe("Absent only from the files of the first release."),
    runtime: text.default("containerd").describe("containerd, docker, podman, cri-o, k3s, rke2 or microk8s."),
    standIn: text.nullable().default(null).describe("What played the part of a program that the lab lacks."),
    ...findingsSchema.shape,
    restsOn: sentences.default([]).describe("What the answer takes for granted, and nobody has seen or stated."),
    doubts: sentences.default([]).describe("Why the verdict is no firmer."),
    nextCheck: z.looseObject({ command: text, meanings: sentences }).optional().describe("What to run on the node."),
    alternatives: z
      .array(alternative)
      .default([])
      .describe("For ambiguous: the networks that are left, likeliest first."),
    warnings: sentences.default([]).describe("What would go wrong on the node, though it is not the failure."),
    image: text.default("").describe("Empty if no image was named."),
    client: text.default(""),
    logged: z
      .looseObject({ failure, message: text, source: text.default("").describe("Where it stands.") })
      .optional()
      .describe("The customer's error, from the log or the archive's journal."),
    assumptions: sentences,
    used: sentences.default([]).describe("What was taken from the input."),
    ignored: sentences.default([]).describe("What in the input was not used, and why."),
    leftOut: sentences.default([]).describe("What was kept out of the lab, such as commands."),
    diffFor: z.array(text).default([]).describe("The labels of the results whose fix is in fix.diff."),
    notes: sentences.default([]).describe("What to know before applying the fix."),
    results: z.array(result).describe("One for each version. Causes and fix are empty unless proved or reproduced."),
  })
  .meta({ title: "pullrig repro.json" });

export type ReproJson = z.output<typeof reproSchema>;
export type ReproResult = z.output<typeof result>;
