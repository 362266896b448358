// Each folder of test/cases has a node's files under node/, and perhaps the customer's log.txt.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseColumns } from "../harness/lab/columns.js";
import { prepareCase, reproduceOn } from "../harness/repro/reproduce.js";
import { sharedRig } from "./testing/lab.js";

const { rig } = sharedRig();

const works = (route) => ({ reproduced: false, failure: null, route, causes: [] });
const proved = (...causes) => ({ reproduced: true, causes, fix: { proved: true } });

// Each row: the folder, the flags, and the finding.
const cases = [
  ["sound-control-folder", {}, works("proxy")],
  ["sound-state-specifier", {}, works("proxy")],
  ["sound-accented-name", {}, works("proxy")],
  ["sound-hosts-elsewhere", {}, works("direct")],
  ["sound-hosts-elsewhere", { client: "ctr" }, proved({ code: "ctr-no-hosts-dir" })],
  ["dotted-config-path", {}, proved({ code: "no-config-path", file: "/etc/containerd/config.toml", line: 3 })],
  [
    "internal-docker-hub",
    { image: "nginx:1.25", internal: ["docker.io"] },
    proved({ file: "/etc/systemd/system/containerd.service.d/proxy.conf", line: 3 }),
  ],
];

describe.concurrent("repro", () => {
  test.for(cases)("%s %j", async ([name, { containerd = "1.7", ...flags }, finding]) => {
    const [node, log] = ["node", "log.txt"].map((entry) => join(import.meta.dirname, "cases", name, entry));
    const evidence = existsSync(log) ? { log } : { image: "quay.io/acme/app:1", egress: "reject" };
    const known = await prepareCase([node], { ...evidence, ...flags });
    expect(await reproduceOn(rig, parseColumns(containerd)[0], known)).toMatchObject(finding);
  });
});
