import { proxyVariables } from "../formats/proxy-variables.js";
import { loginEnvironment } from "../formats/shell-profile.js";
import type { NodeFile } from "./customer.js";
import type { Setup } from "./setup.js";

/** A login reads /etc/environment even where a unit loads it too, which gives it another role. */
const isPamFile = ({ path, role }: NodeFile): boolean => role === "login-environment" || path === "/etc/environment";
const isProfile = ({ role }: NodeFile): boolean => role === "profile";

export const isReadAtLogin = (file: NodeFile): boolean => isPamFile(file) || isProfile(file);

/** The variables of the shell that starts the client, before any sudo. A profile is never run, only read. */
export function clientShellVariables({
  files,
  clientShell,
  clientEnv,
}: Pick<Setup, "files" | "clientShell" | "clientEnv">): Record<string, string> {
  if (clientShell === "root") return clientEnv;
  const inOrder = files.toSorted((one, other) => (one.path < other.path ? -1 : 1));
  const pamFiles = inOrder.filter(isPamFile);
  const profiles = inOrder.filter(isProfile);
  const [pam = [], scripts = []] = [pamFiles, profiles].map((some) => some.map(({ content }) => content));
  return { ...proxyVariables(loginEnvironment(pam, scripts)), ...clientEnv };
}
