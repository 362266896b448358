import type { NodeFile } from "../../diagnosis/customer.js";
import type { Setup } from "../../diagnosis/setup.js";
import type { Action } from "../actions.js";

/** How the lab plays a customer's runtime. */
export interface RuntimeInLab {
  /** In a sentence: what plays the part of a program that the lab lacks. */
  standIn?(setup: Setup): string | undefined;
  /** For a runtime that the lab has no package of: what starts it before the customer's unit files are written. */
  earlierUnit?: (setup: Setup) => NodeFile[];
  /** Changes the sanitized files where the lab's program would otherwise differ from the customer's. No fix shows it. */
  adaptToLab?(setup: Setup, safe: NodeFile[]): NodeFile[];
  /** Whether the client is told that the image's registry speaks plain HTTP. */
  pullsByPlainHttp?(setup: Setup): boolean;
  /** The last of them is the pull. `written` are the files as the lab has them. */
  pullActions(setup: Setup, written: readonly NodeFile[]): Action[];
}
