import type { ParsedError } from "./parse-error.js";
import type { Speaker } from "./speaker.js";
import type { TypedCommand } from "./typed-command.js";

export interface LoggedFailure extends Speaker, ParsedError {
  /** Only the runtime's error, unescaped. It is safe to quote once it is redacted. */
  message: string;
  /** Where it stands, in words, such as `node.log:12`. */
  source: string;
  line: number;
  image?: string;
  /** The command that stands before it. */
  typed?: TypedCommand;
  /** Set if no pull failed: a daemon did not start or serve, or a call to the cluster's API server failed. */
  notAPull?: "start" | "cluster";
}
