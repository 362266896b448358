import { requireOneOf, UsageError } from "../support/errors.js";
import { shellWords } from "../support/shell-words.js";

/** `variables` is the `env …` prefix, or nothing. */
type Invoke = (command: readonly string[], variables: string[]) => string[];

// su goes through PAM as a real login does, so /etc/environment and /etc/profile.d both apply.
const loginAs = (user: string, words: string[]): string[] => ["su", "--login", user, "--command", shellWords(words)];

const shells = {
  root: (command, variables) => [...variables, ...command],
  login: (command, variables) => loginAs("root", [...variables, ...command]),
  sudo: (command, variables) => loginAs("user", [...variables, "sudo", ...command]),
  "sudo -E": (command, variables) => loginAs("user", [...variables, "sudo", "-E", ...command]),
} satisfies Record<string, Invoke>;

export interface ShellOptions {
  /** The caller's own variables. Under sudo they are the user's, and sudo decides what passes. */
  env?: Record<string, string>;
  /**
   * `root` unless given: no variables but PATH, HOME, USER and LOGNAME, as in an install hook. `login` is root's login
   * shell. `sudo` and `sudo -E` are typed in the login shell of an ordinary user.
   */
  as?: keyof typeof shells;
}

export function assignmentsOf(env: ShellOptions["env"] = {}): string[] {
  return Object.entries(env).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name))
      throw new UsageError(`"${name}" in env is not a valid name for an environment variable.`);
    if (!Number.isFinite(value) && typeof value !== "boolean" && (typeof value !== "string" || value.includes("\0")))
      throw new UsageError(`"${name}" in env has no text as its value. Give it a string with no NUL, or leave it out.`);
    return `${name}=${value}`;
  });
}

/** The command line that runs `command` in the way that the options ask. */
export function invocation(command: readonly string[], { env, as = "root" }: ShellOptions): string[] {
  const assignments = assignmentsOf(env);
  const invoke: Invoke = shells[requireOneOf("value of `as`", as, Object.keys(shells) as (keyof typeof shells)[])];
  return invoke(command, assignments.length > 0 ? ["env", ...assignments] : []);
}
