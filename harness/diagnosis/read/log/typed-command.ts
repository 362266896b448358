// How ctr, nerdctl or podman was started, where a log has the command itself.

export interface TypedCommand {
  /** Undefined if no prompt and no sudo stands before it. */
  shell?: "login" | "sudo" | "sudo -E";
  /** Those that decide how it reaches a registry. Never a login. */
  flags: string[];
}

const routingFlag =
  /(?<= )(?:--(?:local|plain-http|skip-verify|insecure-registry)(?:=true)?|-k|--hosts-dir[= ]\/[\w./-]+)(?= |$)/g;

export function typedCommandIn(text: string): TypedCommand | undefined {
  const [, before, command] = /^(.{0,200}?)\b((?:ctr|nerdctl|podman) .{0,400})/.exec(text) ?? [];
  if (before === undefined || !command?.includes(" pull ")) return undefined;
  const flags = (command.match(routingFlag) ?? []).flatMap((flag) => flag.split(" "));
  if (/\bsudo\b/.test(before)) return { shell: / (-E|--preserve-env)\b/.test(before) ? "sudo -E" : "sudo", flags };
  return { shell: /[$#%>❯] ?$/.test(before) ? "login" : undefined, flags };
}
