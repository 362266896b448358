import { inFamily } from "../services/families.js";
import { tunnelMtu, tunnelPort, tunnelToGateway } from "../services/ipv6-tunnel.js";
import { macOf } from "../services/mac.js";

/** This mount is all that keeps the uplink's network namespace alive. */
const namespace = "/run/pullrig-uplink";

/** For a shell with a mount namespace of its own, in which alone /proc/sys becomes writable. */
function turnOn(folder: string, settings: string): string {
  return `mount -o remount,bind,rw /proc/sys; for name in ${settings}; do echo 1 >/proc/sys/net/${folder}/$name; done`;
}

// proxy_arp answers for every address on the other side. rp_filter lets out only the node's own address, by which the
// firewall knows it.
const makeRouter = turnOn("ipv4", "ip_forward conf/all/proxy_arp conf/all/rp_filter conf/default/rp_filter");

/** Each boot has a new network namespace, and runs the scripts in this folder. */
const eachBoot = "/dev/.pullrig/each-boot";
/** The node's default gateway for IPv6. */
const routerIpv6 = "fe80::1";

/**
 * The router puts the node's IPv6 into a tunnel, where the node's own rules for IPv4 cannot affect it. It has no address,
 * so it borrows the node's: that counts as local only for the tunnel's own packets. With IPv6 and multicast off on
 * `uplink`, not even a router's report of itself reaches the bridge.
 */
function addIpv6(address: string, gateway: string): string {
  const own = inFamily(6, address);
  return `nsenter --net=${namespace} ip link set uplink multicast off
nsenter --net=${namespace} unshare --mount sh -ec '${turnOn("ipv6/conf", "uplink/disable_ipv6 all/forwarding")}'
nsenter --net=${namespace} ip -batch - <<END
rule add priority 1 from ${gateway} ipproto 17 dport ${tunnelPort} lookup local
rule delete priority 0
route add local ${address} dev lo table local
${tunnelToGateway(address, gateway).join("\n")}
address add ${routerIpv6}/64 dev node nodad
route add ${own} dev node
END
mkdir -p ${eachBoot}
cat >${eachBoot}/ipv6 <<END
echo 0 >/proc/sys/net/ipv6/conf/all/disable_ipv6
ip address add ${own}/128 dev eth0 nodad
ip route add default via ${routerIpv6} dev eth0 mtu ${tunnelMtu}
END`;
}

/**
 * Gives an entry point that runs `command` with an eth0 that leads to the gateway alone.
 *
 * The engine would spend more CPU on joining a container to its network than on all else. So the node's container starts
 * in the registry's network namespace, makes a macvlan of that eth0 for its uplink, and leaves for a namespace of its own.
 *
 * All of a run's containers share one bridge, on which a node could address any of them. So the uplink belongs to a router
 * in a further namespace, where the node's routes, neighbours and firewall rules do not count.
 * The router's passthru macvlan takes a frame whatever MAC it is for. nftables could do the same, but a user's image may
 * lack `nft`, and WSL's kernel lacks its `fwd`.
 */
export function behindUplink(
  address: string,
  gateway: string,
  command: string,
  { routerCommands, ipv6 }: { routerCommands: string[]; ipv6?: boolean },
): string[] {
  const leaveRegistry = `: >${namespace}
unshare --net=${namespace} --mount sh -ec '${makeRouter}'
ip link add link eth0 name uplink address ${macOf(address)} netns ${namespace} type macvlan mode private
exec unshare --net sh -euc "$1"`;
  // Until lo is up, the router has no table of local addresses, and takes every neighbour for a broadcast address.
  const connect = `nsenter --net=${namespace} ip -batch - <<END
link add cable type veth peer name eth0 address ${macOf(address)} netns 1
link add node link cable type macvlan mode passthru
ntable change name arp_cache dev node proxy_delay 0
ntable change name arp_cache dev uplink proxy_delay 0
link set uplink addrgenmode none
link set cable addrgenmode none
link set node addrgenmode none
link set lo up
link set uplink up
link set cable up
link set node up
neighbour add ${gateway} lladdr ${macOf(gateway)} dev uplink
route add ${address} dev node
route add ${gateway} dev uplink
route add default via ${gateway}
END
${ipv6 ? addIpv6(address, gateway) : ""}
${routerCommands.map((line) => `nsenter --net=${namespace} ${line}\n`).join("")}exec ${command}`;
  return ["sh", "-euc", leaveRegistry, "sh", connect];
}
