import type { KeyPair } from "../../proxy/certificate-authority.js";
import type { Engine } from "../engine/connect.js";
import type { Placement } from "../engine/container.js";
import { createEngineNetwork } from "../engine/network.js";
import type { AddressPlan, GatewayApi, RegistryApi } from "../services/protocol.js";
import type { Watchdog } from "../support/watchdog.js";
import { AddressPool, planAddresses } from "./addresses.js";
import { makeGatewayForwardIpv6 } from "./ipv6-forwarding.js";
import { labAuthority } from "./lab-authority.js";
import { startService, type Service } from "./service.js";

const startSeconds = 120;

/** The engine turns IPv6 off, and /proc/sys is read-only. These turn it on for a tunnel made later, and not for eth0. */
const ipv6Sysctls = { "net.ipv6.conf.default.disable_ipv6": "0", "net.ipv6.conf.lo.disable_ipv6": "0" };

interface NetworkOptions {
  engine: Engine;
  runId: string;
  images: { gateway: string; registry: string };
  watchdog: Watchdog;
}

/** The running part of a rig: its network, and the two containers that serve every lab. */
export interface SharedNetwork {
  placement: Placement;
  plan: AddressPlan;
  authority: KeyPair;
  /** These resolve once the service is up, so that the first node can boot meanwhile. */
  gateway: Promise<Service<GatewayApi>>;
  registry: Promise<Service<RegistryApi>>;
  pools: Record<"proxies" | "nodes" | "hosts", AddressPool>;
  /** Readies both services for IPv6, the first time that it is called. */
  startIpv6(): Promise<void>;
}

async function startGateway(
  placement: Placement,
  plan: AddressPlan,
  options: NetworkOptions,
): Promise<Service<GatewayApi>> {
  const host = {
    CapAdd: ["NET_ADMIN"], // nftables and routes, in its own network namespace
    SecurityOpt: ["label=disable"], // under SELinux, a confined container may not have nftables' modules loaded
    Sysctls: ipv6Sysctls,
  };
  const spec = { role: "gateway", image: options.images.gateway, address: plan.gateway, host };
  const gateway = await startService<GatewayApi>(placement, spec, options.watchdog);
  await gateway.start(plan);
  return gateway;
}

function startRegistryContainer(
  placement: Placement,
  plan: AddressPlan,
  options: NetworkOptions,
): Promise<Service<RegistryApi>> {
  const host = {
    CapAdd: ["NET_ADMIN"], // it takes the addresses of every host in the lab's internet
    Tmpfs: { "/var/lib/docker-registry": "" }, // the registry syncs each file, which is slow on a disk
    Sysctls: { ...ipv6Sysctls, "net.ipv6.ip_nonlocal_bind": "1" }, // in IPv6, a local route is not enough to listen
  };
  const spec = { role: "registry", image: options.images.registry, address: plan.registry, host };
  return startService<RegistryApi>(placement, spec, options.watchdog);
}

/** Everything that it starts carries the run's label, by which `removeRun` ends it. */
export async function startSharedNetwork(options: NetworkOptions): Promise<SharedNetwork> {
  const { engine, runId, watchdog } = options;
  const network = await watchdog.wait(startSeconds, "the lab's network", createEngineNetwork(engine, runId));
  const plan = planAddresses(network.subnet);
  const placement = { engine, runId, network, dns: plan.gateway };
  const registryContainer = startRegistryContainer(placement, plan, options);
  const registryStarted = registryContainer.then((api) => api.start(plan, engine.architecture).then(() => api));
  const registry = watchdog.wait(startSeconds, "the registry to start", registryStarted);
  const gateway = watchdog.wait(startSeconds, "the gateway to start", startGateway(placement, plan, options));
  // The watchdog carries a failed start to every lab.
  void Promise.allSettled([gateway, registry]);
  const startIpv6 = async (): Promise<void> => {
    await gateway;
    await Promise.all([makeGatewayForwardIpv6(placement, options.images.gateway), (await registry).joinIpv6(plan)]);
  };
  let ipv6Started: Promise<void> | undefined;
  const [authority] = await Promise.all([
    labAuthority(),
    // A node starts in this container's network namespace.
    watchdog.wait(startSeconds, "the registry to start", registryContainer),
  ]);
  return {
    placement,
    plan,
    authority,
    gateway,
    registry,
    startIpv6: () => (ipv6Started ??= watchdog.wait(startSeconds, "the lab's IPv6 to start", startIpv6())),
    pools: {
      proxies: new AddressPool(plan.proxies),
      nodes: new AddressPool(plan.nodes),
      hosts: new AddressPool(plan.hosts),
    },
  };
}
