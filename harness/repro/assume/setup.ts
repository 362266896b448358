import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../errors.js";
import { canBeLabHost, formatReference, parseReference } from "../../formats/image-reference.js";
import type { Customer } from "../customer.js";
import type { LoggedFailure } from "../../explain/index.js";
import { registrySettings } from "../../runtimes/containerd/config.js";
import { unitEnvironment } from "../../formats/systemd/unit-environment.js";
import type { Stated } from "../options.js";
import { readByContainerd } from "../rebuild/plan.js";
import { proxyVariables } from "../../formats/proxy-variables.js";
import type { Setup } from "../setup.js";
import { assumeNetwork } from "./network.js";
import { containerdService } from "../../runtimes/containerd/paths.js";

/** The daemon's variables, if it does not run as its files now say. */
function staleEnvironmentOf({ files, runningEnvironment }: Customer): Record<string, string> | undefined {
  if (!runningEnvironment) return undefined;
  const running = proxyVariables(runningEnvironment);
  const onDisk = Object.fromEntries(
    [...unitEnvironment(containerdService.unit, files).variables].map(([name, { value }]) => [name, value]),
  );
  const unseenFile = files.some(({ role, changedSinceStart }) => changedSinceStart && readByContainerd.includes(role));
  return unseenFile || !isDeepStrictEqual(running, proxyVariables(onDisk)) ? running : undefined;
}

function assumeClient(
  customer: Customer,
  image: string,
  logged?: LoggedFailure,
): { client: Setup["client"]; assumption: string } {
  if (logged && /\bctr: /.test(logged.message))
    return { client: "ctr", assumption: "The client is ctr, as in the log." };
  return registrySettings(customer.files).sandboxImage?.value === image
    ? { client: "sandbox", assumption: "The image is pulled as a pod's sandbox image, which config.toml says it is." }
    : { client: "cri", assumption: "The pull is by CRI, as the kubelet pulls." };
}

/** The set-up to rebuild, and all that was assumed to get it. */
export function assumeSetup(
  customer: Customer,
  stated: Stated,
  image: string,
  logged?: LoggedFailure,
): { setup: Setup; assumptions: string[] } {
  const reference = parseReference(image);
  if (!canBeLabHost(reference.host)) {
    throw new UsageError(
      `${reference.registry} is the node itself, which no proxy setting affects. Give --image one from another host.`,
    );
  }
  const { network, assumptions } = assumeNetwork(customer, stated, reference.host, logged);
  const { client, assumption } = stated.client
    ? { client: stated.client, assumption: undefined }
    : assumeClient(customer, image, logged);
  const { clientArgs, clientEnv, clientShell } = stated;
  const bareCtr = client === "ctr" && clientShell === "root" && Object.keys(clientEnv).length === 0;
  const more = [assumption, bareCtr && "ctr runs with no variables of its own, as in an install hook."];
  const staleEnvironment = staleEnvironmentOf(customer);
  return {
    setup: {
      runtime: containerdService,
      image: formatReference(reference),
      client,
      clientArgs,
      clientEnv,
      clientShell,
      files: customer.files,
      staleEnvironment,
      network,
    },
    assumptions: [...assumptions, ...more.filter((line) => typeof line === "string")],
  };
}
