import { startContainer, type ContainerSpec, type Placement } from "../engine/container.js";
import { RigError } from "../support/errors.js";
import { connectRpc } from "../services/rpc.js";
import type { Watchdog } from "../support/watchdog.js";

/** Twenty times a node's. With an equal share, a service falls behind the dozens of busy nodes that it answers. */
const serviceCpuShares = 20 * 1024;

/** The program in the gateway or the registry container, as functions to call. */
export type Service<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** Every lab depends on a service, so its end is a rig error for the whole run. */
export async function startService<Api extends object>(
  placement: Placement,
  { address, ...spec }: Omit<ContainerSpec, "network"> & { address: string },
  watchdog: Watchdog,
): Promise<Service<Api>> {
  const host = { ...spec.host, CpuShares: serviceCpuShares };
  const container = await startContainer(placement, { ...spec, host, network: { hostname: spec.role, address } });
  void container.died.then((cause) => watchdog.fail(new RigError(`The lab's ${spec.role} stopped. ${cause}`)));
  return connectRpc<Api>({}, container.output, container.input) as unknown as Service<Api>;
}
