import { existsSync } from "node:fs";
import type { ReproFlags } from "../../../harness/diagnosis/options.js";
import { packagePath } from "../../../harness/support/paths.js";
import type { Truth } from "../score.js";

/** A customer's report: a folder of test/cases, with a node's files and perhaps a log. Its cause is model-labelled. */
export interface Report extends Truth {
  /** It is also the folder's name, unless `folder` is given. */
  name: string;
  folder?: string;
  flags?: Omit<ReproFlags, "out">;
  /** The true cause, in words. */
  cause: string;
  /** The public thread that it was rebuilt from. Some error lines are reconstructed. */
  thread?: string;
  /** Whether `repro` was right when it first saw the report. Absent if that was not recorded. */
  rightAtFirstSight?: boolean;
}

/** What `repro` is given. A report with no log is about one usual image. */
export function inputOf({ name, folder = name, flags }: Report): { path: string; flags: Omit<ReproFlags, "out"> } {
  const log = packagePath("test/cases", folder, "log.txt");
  const evidence = existsSync(log) ? { log } : { image: "quay.io/acme/app:1" };
  return { path: packagePath("test/cases", folder, "node"), flags: { ...evidence, ...flags } };
}
