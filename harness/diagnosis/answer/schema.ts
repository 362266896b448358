// The form of findings in repro.json and `explain --json`.
import { z } from "zod";
import { bases } from "../findings.js";

const text = z.string();

export const causeSchema = z.looseObject({
  code: text.describe("Such as curly-quotes."),
  file: text.nullable().describe("The path on the customer's node. Null if no file is to blame."),
  line: z.int().min(1).nullable(),
  explanation: text,
  text: text.optional().describe("That line, with secrets masked. A long one is cut short."),
});

export const fixSchema = z.looseObject({
  diff: text.describe("For patch -p1. Empty if there is no fix, or if it is all instructions."),
  instructions: z.array(text).default([]).describe("The rest of the fix, which a diff cannot or must not hold."),
  steps: z
    .array(
      z.looseObject({
        do: text.describe("Such as apply-diff, edit, save-ca, restart, pull or ask. Each kind has further fields."),
        words: text,
        commands: z.array(text).describe("For root, in the folder that holds fix.diff. With none, it is done by hand."),
      }),
    )
    .default([])
    .describe("The whole fix, in order."),
  command: text.default("").describe("Takes each step that has commands, and stops at the first that fails."),
});

const findingSchema = causeSchema.extend({
  basis: z
    .enum(bases)
    .describe(
      "The lab proved its fix, the lab reproduced its error, the node's own evidence shows it, or it is a guess.",
    ),
  fix: fixSchema,
});

export const findingsSchema = z.object({
  findings: z.array(findingSchema).default([]).describe("The causes, likeliest first, for every verdict."),
  unexplained: z
    .array(z.looseObject({ source: text.describe("Where it stands."), text }))
    .default([])
    .describe("The errors, failed steps of the probe and settings that no finding accounts for."),
});

export type CauseJson = z.output<typeof causeSchema>;
export type FixJson = z.output<typeof fixSchema>;
export type FindingJson = z.output<typeof findingSchema>;
export type FindingsJson = z.output<typeof findingsSchema>;
