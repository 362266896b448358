// Which of containerd's clients made the customer's pull.
import type { LoggedFailure } from "../../read/log/index.js";
import type { NodeFile } from "../../customer.js";
import { clientShellVariables } from "../../login-shell.js";
import type { Stated } from "../../options.js";
import type { RuntimeModel } from "../model.js";
import type { Setup } from "../../setup.js";
import { registrySettings } from "./config.js";

type AssumedClient = ReturnType<RuntimeModel["assumeClient"]>;

/** How ctr or nerdctl was started, as far as the options do not say. */
function assumeCommand(
  client: "ctr" | "nerdctl",
  files: readonly NodeFile[],
  stated: Stated,
  logged?: LoggedFailure,
): AssumedClient {
  const { typed } = logged ?? {};
  const clientArgs = stated.clientArgs.length > 0 ? stated.clientArgs : (typed?.flags ?? []);
  const started = (clientShell: Setup["clientShell"], ...assumptions: string[]): AssumedClient => ({
    client,
    clientArgs,
    clientShell,
    assumptions,
  });
  if (stated.clientShell !== "root" || Object.keys(stated.clientEnv).length > 0) return started(stated.clientShell);
  if (typed?.shell === "login")
    return started("login", `${client} was typed at a prompt, so it has the variables of a login shell.`);
  if (typed?.shell)
    return started(typed.shell, `${client} was run with ${typed.shell} from a login shell, as in the log.`);
  if (client === "ctr")
    return started("root", "ctr runs with no environment variables of its own, as in an install hook.");
  const shell = clientShellVariables({ files: [...files], clientShell: "login", clientEnv: {} });
  const wentDirect = logged?.message.includes("dial tcp") && !logged.message.includes("proxyconnect");
  return wentDirect && (shell.HTTPS_PROXY ?? shell.https_proxy)
    ? started("sudo", "nerdctl was run with sudo, since the log shows no sign of the login shell's proxy.")
    : started("login", "nerdctl has the variables of a login shell.");
}

export const assumeClient: RuntimeModel["assumeClient"] = (files, image, stated, logged) => {
  const client = stated.client ?? logged?.client;
  if (client === "ctr" || client === "nerdctl") {
    const command = assumeCommand(client, files, stated, logged);
    const named = stated.client ? [] : [`The client is ${client}, as in the log.`];
    return { ...command, assumptions: [...named, ...command.assumptions] };
  }
  if (client === "cri") return { client, assumptions: [] };
  if (client === "sandbox")
    return { client, assumptions: ["The image is pulled as a pod's pause (sandbox) image, as in the log."] };
  if (registrySettings(files).sandboxImage?.value !== image)
    return { client: "cri", assumptions: ["The image is pulled through CRI, as the kubelet and crictl do."] };
  const assumption = "The image is pulled as a pod's pause (sandbox) image, because config.toml names it as that.";
  return { client: "sandbox", assumptions: [assumption] };
};
