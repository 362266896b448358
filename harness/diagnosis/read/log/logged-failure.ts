import type { FailureKind } from "../../../evidence/failure-kinds.js";
import type { Speaker } from "./speaker.js";
import type { TypedCommand } from "./typed-command.js";

export interface LoggedFailure extends Speaker {
  kind: FailureKind;
  /** Unescaped, and not redacted. */
  message: string;
  line: number;
  image?: string;
  /** Of the request that failed. */
  url?: string;
  /** The command that stands before it. */
  typed?: TypedCommand;
  /** Set if no pull failed: a daemon did not start or serve, or a call to the cluster's API server failed. */
  notAPull?: "start" | "cluster";
}
