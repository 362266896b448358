import { isDeepStrictEqual } from "node:util";
import { formatReference, parseReference } from "../../formats/image-reference.js";
import type { Customer } from "../customer.js";
import { shellVariablesIn, type LoggedFailure } from "../read/log/index.js";
import { runtimeOf, serviceProxyVariables } from "../runtimes/index.js";
import type { Stated } from "../options.js";
import { readsItself } from "../runtimes/model.js";
import { proxyVariables } from "../../formats/proxy-variables.js";
import type { Setup } from "../setup.js";
import { assumeNetwork } from "./network.js";

/** The daemon's variables, if it does not run as its files now say. */
export function staleEnvironmentOf({
  runtime,
  files,
  runningEnvironment,
}: Pick<Customer, "runtime" | "files" | "runningEnvironment">): Record<string, string> | undefined {
  if (!runningEnvironment) return undefined;
  const running = proxyVariables(runningEnvironment);
  const unseenFile = files.some((file) => file.changedSinceStart && readsItself(runtimeOf({ runtime }), file));
  return unseenFile || !isDeepStrictEqual(running, serviceProxyVariables({ runtime, files })) ? running : undefined;
}

/** The set-up to rebuild, in the network that the options and the files give, and what was assumed of its client. */
export function assumeSetup(
  customer: Customer,
  stated: Stated,
  image: string,
  logged?: LoggedFailure,
  log = "",
): { setup: Setup; assumptions: string[] } {
  const reference = parseReference(image);
  const fromLog = Object.keys(stated.clientEnv).length === 0 ? shellVariablesIn(log) : {};
  const clientEnv = { ...stated.clientEnv, ...fromLog };
  const network = assumeNetwork(customer, { ...stated, clientEnv }, reference, logged?.kind);
  const { assumptions, ...client } = runtimeOf(customer).assumeClient(
    customer.files,
    image,
    stated,
    logged,
    customer.runtime,
  );
  const { clientArgs, clientShell } = stated;
  const names = Object.keys(fromLog).join(", ");
  const staleEnvironment = staleEnvironmentOf(customer);
  return {
    setup: {
      runtime: customer.runtime,
      cluster: customer.cluster,
      hasAnchors: customer.hasAnchors,
      image: formatReference(reference),
      clientArgs,
      clientEnv,
      clientShell,
      ...client,
      runtimeVersion: customer.runtimeVersion,
      files: customer.files,
      staleEnvironment,
      network,
    },
    assumptions: [...assumptions, ...(names ? [`The shell sets ${names}, as the log shows.`] : [])],
  };
}
