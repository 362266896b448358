import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseColumns } from "../harness/lab/columns.js";
import { prepareCase } from "../harness/diagnosis/case.js";
import { reproduceOn } from "../harness/repro/reproduce.js";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";

const { rig } = sharedRig();

const P = "http://proxy.corp.test:3128";
const registries = "/etc/containers/registries.conf";
const containers = "/etc/containers/containers.conf";
const inEngine = (url) => ({ [containers]: `[engine]\nenv = ["HTTPS_PROXY=${url}"]\n` });
const quadlet = "/etc/containers/systemd/app.container";
const crioConf = { "/etc/crio/crio.conf": "[crio.image]\n" };
const shortName = `Error: short-name "acme/app:1" did not resolve to an alias and no unqualified-search registries are defined in "${registries}"\n`;

async function repro(context, files, { log, ...flags } = {}) {
  const folder = project(context, { ...files, ...(log && { log }) });
  const pulled = log ? { log: join(folder, "log") } : { image: "quay.io/acme/app:1" };
  const known = await prepareCase([folder], { ...pulled, egress: "reject", ...flags });
  return reproduceOn(rig, parseColumns("1.7")[0], known);
}

// Each row: the codes of the causes, the files, and the flags.
const broken = [
  ["containers-conf-table", { [containers]: `[containers]\nenv = ["HTTPS_PROXY=${P}"]\n` }],
  [
    "registries-v1-and-v2",
    {
      ...inEngine(P),
      [registries]: 'unqualified-search-registries = ["quay.io"]\n[registries.insecure]\nregistries = ["a.test"]\n',
    },
  ],
  ["config-table", { ...inEngine(P), [registries]: '[[registry.mirror]]\nlocation = "mirror.corp.test"\n' }],
  ["short-name", inEngine(P), { log: shortName }],
  ["quadlet-section", { [quadlet]: `[Container]\nImage=quay.io/acme/app:1\nEnvironment=HTTPS_PROXY=${P}\n` }],
  ["containers-conf-not-read", { ...crioConf, ...inEngine(P) }],
  ["shell-syntax", { "/etc/sysconfig/crio": `export HTTPS_PROXY=${P}\n` }],
];

const healthy = [
  ["a login shell's proxy", { "/etc/profile.d/proxy.sh": `export HTTPS_PROXY=${P}\n` }, { runtime: "podman" }],
  ["a user's own containers.conf", { "/home/ann/.config/containers/containers.conf": inEngine(P)[containers] }],
];

describe.concurrent("repro on podman and CRI-O", () => {
  test.for(broken)("%s: reproduced, named and mended", async ([codes, files, flags], context) => {
    const onVersion = await repro(context, files, flags);
    expect(
      onVersion.causes.map(({ code }) => code).join(),
      onVersion.observed.pull?.message ?? onVersion.observed.restart.message,
    ).toBe(codes);
    expect(onVersion).toMatchObject({ reproduced: true, fix: { proved: true } });
  });

  test.for(healthy)("%s: works, and gets no cause", async ([, files, flags], context) => {
    expect(await repro(context, files, flags)).toMatchObject({ failure: null, route: "proxy", causes: [] });
  });
});
