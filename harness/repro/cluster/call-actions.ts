// A call to the cluster, with no Kubernetes in the lab. Whether it goes to the proxy is up to Go and the unit's variables alone.
import { localDropInFolder } from "../../formats/systemd/load-order.js";
import { assumedRuntime } from "../../diagnosis/runtimes/index.js";
import { type Action, writeLines } from "../actions.js";
import { networkActions } from "../rebuild/network-actions.js";
import { sanitize } from "../../diagnosis/sanitize/index.js";
import type { ClusterCall, Setup } from "../../diagnosis/setup.js";
import { filesFor } from "../../diagnosis/cluster/processes.js";

export const callStandIn =
  "ctr stood in for the kubelet and the network plugins, since all of them are Go programs and choose a proxy in the same way. It made each call inside the caller's systemd unit, with that unit's environment variables. A lab host at the logged address stood in for the API server.";

const environmentIn = "/run/pullrig-call-environment";

export function callActions(setup: Setup, { unit, host, port }: ClusterCall): Action[] {
  const { service } = assumedRuntime;
  const image = `${host}:${port}/kubernetes/api:1`;
  const { files } = sanitize(filesFor(unit, setup), { ...service, unit });
  const isInLab = unit === service.unit;
  const lines = [
    "[Service]",
    "Restart=no",
    `ExecStartPre=/bin/sh -c 'env -0 >${environmentIn}'`,
    `ExecStartPre=/usr/bin/ctr content fetch-object ${image}`,
    ...(isInLab ? [] : ["Type=oneshot", "ExecStart=", "ExecStart=/bin/true"]),
  ];
  return [
    ...networkActions({ ...setup, runtime: service, image }),
    { do: "boot", options: { egress: setup.network.egress } },
    ...(isInLab ? [] : [writeLines(`/usr/lib/systemd/system/${unit}`, "[Service]")]),
    ...files.map(({ path, content }): Action => ({ do: "write", path, content })),
    writeLines(`${localDropInFolder(unit)}/zz-pullrig-call.conf`, ...lines),
    { do: "pull-in-unit", environmentIn, unit },
  ];
}
