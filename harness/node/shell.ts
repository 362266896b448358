import { UsageError } from "../errors.js";

export interface ShellOptions {
  /** The command's own variables. It gets no others but PATH, HOME, USER and LOGNAME. */
  env?: Record<string, string>;
}

/** The command line that runs `command` in the way that the options ask. */
export function invocation(command: readonly string[], { env = {} }: ShellOptions): string[] {
  const assignments = Object.entries(env).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new UsageError(`"${name}" in env is not a variable's name.`);
    return `${name}=${value}`;
  });
  return assignments.length > 0 ? ["env", ...assignments, ...command] : [...command];
}
