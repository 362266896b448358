import type { LoggedFailure } from "../explain/index.js";
import type { Action } from "./actions.js";
import type { FileRole, NodeFile } from "./customer.js";
import type { RuntimeDiagnosis } from "./diagnose/analysis.js";
import type { Stated } from "./options.js";
import type { Places, Reference } from "./places.js";
import type { RuntimeSanitizer } from "./sanitize/placement.js";
import type { Setup } from "./setup.js";

/** All that `repro` knows of a runtime, in the order of its stages. */
export interface ReproRuntime {
  service: Setup["runtime"];

  places: Places;
  /** The roles of its own configs. A file of an earlier one may name a file of a later one. */
  configRoles: FileRole[];
  /** The files that the `fresh` ones name in the runtime's own ways. */
  references(fresh: readonly NodeFile[], all: readonly NodeFile[]): Reference[];
  /** The names of sosreport's outputs that tell its version, and a line of theirs that captures it. */
  version: { commands: string[]; line: RegExp };

  /** The built-in version to use, and why. No label is all of them. */
  assumeVersion(customers?: string): { label?: string; assumption: string };
  assumeClient(
    files: readonly NodeFile[],
    image: string,
    stated: Stated,
    logged?: LoggedFailure,
  ): { client: Setup["client"]; assumptions: string[] };

  sanitizer: RuntimeSanitizer;
  mirrorUrls(files: readonly NodeFile[]): string[];
  /** Whether the client is told that the image's registry speaks plain HTTP. */
  pullsByPlainHttp(setup: Setup): boolean;
  /** `written` are the files as the lab has them. */
  pullAction(setup: Setup, written: readonly NodeFile[]): Action;

  diagnosis: RuntimeDiagnosis;
}

/** Whether the runtime reads the file for itself. The rest reach it only through systemd. */
export function readsItself({ configRoles }: ReproRuntime, { role }: NodeFile): boolean {
  return [...configRoles, "certificate", "etc-hosts"].includes(role);
}
