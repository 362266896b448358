import { join } from "node:path";
import { expect, test } from "vitest";
import { parseColumns } from "../harness/lab/columns.js";
import { readCustomer } from "../harness/diagnosis/read/index.js";
import { observe } from "../harness/repro/rebuild/observe.js";
import { P, setupOf } from "../harness/diagnosis/analysis/testing/cases.js";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";

const { rig } = sharedRig();

const args = "/var/snap/microk8s/current/args";
const registries = 'mirrors:\n  "*":\n    endpoint: ["http://mirror.corp.test:5000"]\n';
const prefixed = `HTTPS_PROXY=http://127.0.0.1:1\nCONTAINERD_HTTPS_PROXY=${P}\n`;
const network = { proxy: { host: "proxy.corp.test", port: 3128, tls: false, basis: "files" } };

// Each row: a name, the files, what else differs, and the failure and its route.
test.for([
  ["k3s gives containerd the prefixed variable", { "/etc/default/k3s": prefixed }, {}, [null, "proxy"]],
  [
    "RKE2's own pull has the plain one",
    { "/etc/default/rke2-agent": prefixed },
    { client: "unit" },
    ["proxy-unreachable", "none"],
  ],
  [
    "RKE2's own pull follows registries.yaml",
    { "/etc/rancher/rke2/registries.yaml": registries },
    { client: "unit" },
    [null, "direct"],
  ],
  [
    "k3s has not been restarted",
    { "/etc/default/k3s": prefixed },
    { staleEnvironment: {} },
    ["connection-refused", "direct"],
  ],
  [
    "MicroK8s has not been restarted",
    { [`${args}/containerd-env`]: `HTTPS_PROXY=${P}\n` },
    { staleEnvironment: {} },
    ["connection-refused", "direct"],
  ],
  [
    "MicroK8s sources its script",
    {
      [`${args}/containerd-env`]: `export A=${P} # ours\nHTTPS_PROXY=$A\nexit 1\n`,
      [`${args}/containerd-template.toml`]:
        'version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "${SNAP_DATA}/args/certs.d"\n',
    },
    {},
    [null, "proxy"],
  ],
])("%s", async ([, files, rest, outcome], context) => {
  const customer = await readCustomer([join(project(context, files))]);
  const setup = setupOf(customer.files, network, { runtime: customer.runtime, ...rest });
  const { pull, restart } = await observe(rig, parseColumns("1.7")[0], setup);
  expect([pull?.failure, pull?.route], (pull ?? restart).message).toEqual(outcome);
});
