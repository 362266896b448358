import type { FailureKind } from "../evidence/failure-kinds.js";
import type { Step } from "../evidence/results.js";
import type { Login } from "../../proxy/logins.js";
import type { Machine } from "../node/machine.js";
import type { ShellOptions } from "../node/shell.js";

export interface PullRequest extends ShellOptions {
  image: string;
  /** The client's own deadline. */
  timeoutMs?: number;
  /** The step's deadline, at which the client is ended. */
  seconds: number;
  login?: Login;
  /** Further flags for the client's pull command. */
  args?: readonly string[];
  local?: boolean;
}

/** What a real program made of a request, in its own words. */
export interface Attempt extends Pick<Step, "commands" | "call"> {
  ok: boolean;
  message: string;
  exitStatus?: number;
  /** Set where the kind does not follow from the words. */
  failure?: FailureKind;
}

export interface PullAttempt extends Attempt {
  /** After a success: the digests under which the client now holds the image, complete. */
  digests: string[];
}

export type Client = (machine: Machine, request: PullRequest) => Promise<PullAttempt>;

export function loginFlag(flag: string, login?: Login): string[] {
  return login ? [flag, `${login.user}:${login.password}`] : [];
}

/** Such as "CRI PullImage, with the credentials of alice and a timeout of 500 ms". */
export function describeCall(what: string, { login, timeoutMs, args = [] }: Partial<PullRequest>): string {
  const given = [
    ...(login ? [`the credentials of ${login.user}`] : []),
    ...(timeoutMs === undefined ? [] : [`a timeout of ${timeoutMs} ms`]),
    ...(args.length > 0 ? [`the flags ${args.join(" ")}`] : []),
  ];
  return given.length > 0 ? `${what}, with ${given.join(" and ")}` : what;
}

export function digestsIn(text: string): string[] {
  return text.match(/sha256:[0-9a-f]{64}/g) ?? [];
}
