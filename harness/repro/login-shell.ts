import { proxyVariables } from "../formats/proxy-variables.js";
import { loginEnvironment } from "../formats/shell-profile.js";
import type { Setup } from "./setup.js";

/** The variables of the shell that starts the client, before any sudo. A profile is never run, only read. */
export function clientShellVariables({
  files,
  clientShell,
  clientEnv,
}: Pick<Setup, "files" | "clientShell" | "clientEnv">): Record<string, string> {
  if (clientShell === "root") return clientEnv;
  const inOrder = files.toSorted((one, other) => (one.path < other.path ? -1 : 1));
  const pamFiles = inOrder.filter(({ path, role }) => role === "login-environment" || path === "/etc/environment");
  const profiles = inOrder.filter(({ role }) => role === "profile");
  const [pam = [], scripts = []] = [pamFiles, profiles].map((some) => some.map(({ content }) => content));
  return { ...proxyVariables(loginEnvironment(pam, scripts)), ...clientEnv };
}
