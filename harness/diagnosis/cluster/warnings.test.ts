import { expect, test } from "vitest";
import { dropIn, file, P, setupOf } from "../analysis/testing/cases.js";
import { clusterWarnings } from "./warnings.js";

const cluster = {
  apiServer: { host: "10.20.0.10", port: 6443 },
  serviceRanges: ["10.96.0.0/12"],
  podRanges: ["10.244.0.0/16"],
};
const lines = (list: string) => `Environment=HTTPS_PROXY=${P} NO_PROXY=${list}`;
const warnings = (list: string, facts?: object) =>
  clusterWarnings(setupOf([dropIn(lines(list))], {}, { cluster: facts }));

test("each part of the cluster that would go to the proxy is named", () => {
  expect(warnings("10.96.0.1,10.244.0.0/16,.cluster.local", cluster)).toEqual([
    expect.stringMatching(
      /^containerd would .* the API server \(10.20.0.10\), the service range \(10.96.0.0\/12\) and the services' names \(.svc\) to .*proxy.conf:2\.$/,
    ),
  ]);
  expect(warnings("localhost", {}).join()).toContain("the API server, the service range, the pod range and");
});

test("nothing is said of a list that covers the cluster or may do so, or on another node", () => {
  expect(warnings("10.0.0.0/8,svc,.local", cluster)).toEqual([]);
  expect(warnings("*", cluster)).toEqual([]);
  expect(warnings("172.16.0.0/12,.svc,.cluster.local", {})).toEqual([]);
  expect(warnings("localhost")).toEqual([]);
});

test("the kubelet has the variables of /etc/default/kubelet", () => {
  const files = [file("/etc/default/kubelet", "other-unit", `https_proxy=${P}\n`)];
  expect(clusterWarnings(setupOf(files, {}, { cluster }))).toEqual([expect.stringMatching(/^kubelet .*kubelet:1\.$/)]);
});

test("MicroK8s has the variables of containerd-env", () => {
  const files = [file("/var/snap/microk8s/current/args/containerd-env", "profile", `HTTPS_PROXY=${P}\n`)];
  const runtime = { name: "microk8s", unit: "snap.microk8s.daemon-containerd.service" };
  expect(clusterWarnings({ files, cluster, runtime })).toEqual([expect.stringMatching(/containerd-env:1\.$/)]);
});

test.each([
  ["k3s.service", false],
  ["k3s-agent.service", true],
])("of %s, the ranges are in doubt: %s", (unit, warned) => {
  const files = [file(`/etc/systemd/system/${unit}.d/p.conf`, "drop-in", `[Service]\n${lines("10.20.0.10")}\n`)];
  expect(clusterWarnings({ files, cluster, runtime: { name: "k3s", unit } }).length > 0).toBe(warned);
});
