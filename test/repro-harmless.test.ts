import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { findingsOf } from "../harness/diagnosis/find/index.js";
import { parseColumns } from "../harness/lab/columns.js";
import { prepareCase } from "../harness/diagnosis/case.js";
import { reproduceOn } from "../harness/repro/reproduce.js";
import { project } from "./testing/cli.js";
import { sharedRig } from "./testing/lab.js";

const { rig } = sharedRig();

const P = "http://proxy.corp.test:3128";
const dropIn = "/etc/systemd/system/containerd.service.d/proxy.conf";
const kubeletLog = `Dec 24 10:00:02 w1 kubelet[812]: E1224 10:00:02.1 812 kubelet_node_status.go:92] "Unable to register node with API server" err="Post \\"https://api.corp.test:6443/api/v1/nodes\\": Bad Gateway"\n`;

async function repro(context, files, log) {
  const flags = { log: join(project(context, { log }), "log") };
  return reproduceOn(rig, parseColumns("1.7")[0], await prepareCase([project(context, files)], flags));
}

test("the likeliest fix boots before the failing node, and the search uses that node", async (context) => {
  const node = project(context, { [dropIn]: `[Service]\nEnviroment=HTTPS_PROXY=${P}\n` });
  const known = await prepareCase([node], { image: "quay.io/acme/app:1", egress: "reject" });
  const labs = vi.spyOn(rig, "withLab");
  context.onTestFinished(() => labs.mockRestore());
  const likeliestFix = findingsOf(known)[0].remedy.setup;
  const { verdict, fix, observed } = await reproduceOn(rig, parseColumns("1.7")[0], known, { likeliestFix });
  expect(verdict).toBe("proved");
  expect(labs.mock.settledResults.map(({ value }) => value)).toEqual([fix.observed, observed]);
});

describe.concurrent("repro", () => {
  test("the kubelet's call to the API server is kept off the proxy", async (context) => {
    const onVersion = await repro(context, { "/etc/default/kubelet": `https_proxy=${P}\n` }, kubeletLog);
    expect(onVersion).toMatchObject({
      verdict: "proved",
      failure: "proxy-bad-gateway",
      route: "proxy",
      causes: [{ code: "cluster-not-in-no-proxy", file: "/etc/default/kubelet", line: 1 }],
      fix: { observed: { environment: { NO_PROXY: expect.stringMatching(/^api.corp.test,/) } } },
    });
  });

  test("another unit's proxy is not blamed for the kubelet's call", async (context) => {
    const onVersion = await repro(context, { [dropIn]: `[Service]\nEnvironment=HTTPS_PROXY=${P}\n` }, kubeletLog);
    expect(onVersion).toMatchObject({ verdict: "cannot-tell", failure: null, route: "direct", causes: [] });
  });
});
