// The faults of the machine, made for real on a lab node.
import { isIPv6 } from "node:net";
import type { MachineFaults, Setup } from "../../diagnosis/setup.js";
import { parseReference } from "../../formats/image-reference.js";
import type { NodeOptions } from "../../lab/boot-node.js";
import { writeLines, type Action } from "../actions.js";

/** The test image takes about 1.2 MB to download, and as much again and more to unpack. */
const spaceLeft = { layer: "400K", unpack: "1700K" };

const shell = (script: string): Action => ({ do: "run", command: ["sh", "-ec", script] });

export function machineOptions({ image, network: { machine = {} } }: Setup): NodeOptions {
  return {
    ...(machine.fullDisk && { disk: "32MB" }),
    ...(isIPv6(parseReference(image).host) && !machine.noIpv6 && { ipv6: true }),
  };
}

function addingRule({ port, verdict }: NonNullable<MachineFaults["ownRule"]>): Action {
  if (verdict !== "reject") return shell(`ip rule add dport ${port} ${verdict}`);
  return shell(`nft 'table inet own { chain out { type filter hook output priority 0; tcp dport ${port} reject; }; }'`);
}

/** These actions come before the daemon's start, since Go keeps /etc/resolv.conf for some seconds. */
export function machineActions({ network: { machine = {} } }: Setup): Action[] {
  const { deadResolver, ownRule, noIpv6 } = machine;
  const actions: (Action | false | undefined)[] = [
    deadResolver && writeLines("/etc/resolv.conf", "nameserver 127.0.0.53"),
    ownRule && addingRule(ownRule),
    noIpv6 && { do: "resolve-to-ipv6", name: noIpv6.host },
    noIpv6?.because === "no-route" &&
      shell("sysctl net.ipv6.conf.all.disable_ipv6=0; ip address add fd00::2/64 dev eth0 nodad"),
  ];
  return actions.filter((action) => typeof action === "object");
}

/** The disk is filled after the daemon's start, which needs room too. */
export function fillingDisk({ network: { machine: { fullDisk } = {} } }: Setup): Action[] {
  if (!fullDisk) return [];
  const stores = "$(findmnt -nlo TARGET -t tmpfs | grep -xE '/var/lib/(containerd|docker|containers)')";
  return [
    shell(
      `for store in ${stores}; do cat /dev/zero >$store/filler || truncate -s -${spaceLeft[fullDisk]} $store/filler; done`,
    ),
  ];
}
