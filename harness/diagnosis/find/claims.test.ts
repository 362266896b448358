// Nodes on which a nearby cause is easily stated as a fact.
import { expect, test } from "vitest";
import { prepareCase } from "../case.js";
import { dropIn, dropInPath, folderOf, unit } from "../read/testing/inputs.js";
import { accountsFor } from "./failed-steps.js";
import { findingsOf } from "./index.js";

const inside = "registry.corp.internal:5000";
const record = (kind, fields) => [kind, ...Object.entries(fields).map((field) => field.join("="))].join("\t");
const ask = (of, route, fields) => {
  const unanswered = { trouble: "none", tunnel: "000", status: "000", login: "", page: 0 };
  return record("request", { of, step: "manifest", route, origin: `https://${of}`, ...unanswered, ...fields });
};
const proxy = { address: "proxy.corp.test:3128", source: "files", speaks: "http", trouble: "none" };
const onlyByProxy = (host) => [
  record("proxy", { ...proxy, schemes: "", login: "unwanted" }),
  ask(host, "direct", { trouble: "refused" }),
  ask(host, "proxy", { tunnel: 200, status: 200 }),
];
const refused = "dial tcp 203.0.113.7:443: connect: connection refused";

async function findingsOn(files, host, error, probed) {
  const image = `${host}/acme/app:1`;
  const log = `failed to pull and unpack image "${image}": failed to do request: Head "https://${host}/v2/acme/app/manifests/1": ${error}\n`;
  const probe = [record("image", { name: image }), ...probed, "end"].join("\n");
  const known = await prepareCase([folderOf({ ...files, ".pullrig/probe": probe })], { log: "log" }, log);
  return findingsOf(known).map(({ basis, code, line }) => `${basis} ${code}${line ? `:${line}` : ""}`);
}

test.for([
  [inside, ".corp.internal", "likely direct-path-closed"],
  [inside, "*", "seen no-proxy-too-broad:3"],
  ["quay.io", ".io", "seen no-proxy-too-broad:3"],
])("%s answers only through the proxy, and NO_PROXY is %s: %s", async ([host, entry, finding]) => {
  const files = { [dropInPath]: `${dropIn}Environment=NO_PROXY=${entry}\n` };
  expect(await findingsOn(files, host, refused, onlyByProxy(host))).toEqual([finding]);
});

test.for([
  ["/opt/vendor/start", "", "likely started-by-wrapper:5"],
  ["/opt/vendor/start", dropInPath, "seen not-reloaded:2"],
  ["/usr/bin/containerd", "", "seen not-reloaded:2"],
])(
  "a daemon that %s starts lacks its proxy, and the changed files are [%s]: %s",
  async ([program, changed, finding]) => {
    const files = {
      [dropInPath]: dropIn,
      "/etc/systemd/system/containerd.service": unit.replace("/usr/bin/containerd", program),
      ".pullrig/running/containerd.service": "",
      ".pullrig/changed/containerd.service": changed,
    };
    expect(await findingsOn(files, "quay.io", refused, onlyByProxy("quay.io"))).toEqual([finding]);
  },
);

const cri = 'plugins."io.containerd.grpc.v1.cri"';
const config = `version = 2\nimports = ["conf.d/*.toml"]\n[${cri}.registry]\nconfig_path = "/etc/containerd/certs.d"\n`;

test("an import that replaces the CRI table is blamed for the mirror that is not used", async () => {
  const files = {
    "/etc/containerd/config.toml": config,
    "/etc/containerd/conf.d/gpu.toml": `version = 2\n[${cri}]\nenable_selinux = false\n`,
    "/etc/containerd/certs.d/quay.io/hosts.toml": `[host."https://${inside}"]\n`,
    ".pullrig/versions": "containerd containerd.io 1.6.20\n",
  };
  const probed = [ask(inside, "direct", { status: 200 }), ask("quay.io", "direct", { trouble: "refused" })];
  expect((await findingsOn(files, "quay.io", refused, probed))[0]).toMatch(/ import-replaces-table:2$/);
});

test("the line that names a CA which does not sign is blamed", async () => {
  const path = "/etc/pki/corp/old.pem";
  const files = {
    "/etc/containerd/config.toml": config,
    [`/etc/containerd/certs.d/${inside}/hosts.toml`]: `[host."https://${inside}"]\nca = "${path}"\n`,
    [path]: "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
  };
  const shown = { route: "direct", origin: `https://${inside}`, trust: "untrusted" };
  const probed = [
    ask(inside, "direct", { status: 200 }),
    record("certificate", { ...shown, issuer: "CN=Corp" }),
    record("ca", { ...shown, path }),
  ];
  const error = "x509: certificate signed by unknown authority";
  expect(await findingsOn(files, inside, error, probed)).toEqual(["seen ca-does-not-sign:2"]);
});

test("a failed step of the probe is accounted for by the hosts that a pull tried, whatever the words are", () => {
  const cause = { code: "any", file: null, line: null, explanation: "It names cdn.quay.io." };
  const [atRegistry, atCdn] = [undefined, "cdn.quay.io"].map((otherHost) => ({ source: "", text: "", otherHost }));
  const accounted = (triedHosts?) => [atRegistry!, atCdn!].map((step) => accountsFor({ ...cause, triedHosts }, step));
  expect(accounted()).toEqual([false, false]);
  expect(accounted(["quay.io"])).toEqual([true, false]);
  expect(accounted(["quay.io", "cdn.quay.io"])).toEqual([true, true]);
});

test("a directive in a drop-in for every service is unknown, unless it is harmless", async () => {
  const path = "/etc/systemd/system/service.d/baseline.conf";
  const baseline = "[Service]\nTimeoutStopFailureMode=abort\nProcSubset=all\nRestrictAddressFamilies=AF_UNIX\n";
  const known = await prepareCase([folderOf({ [dropInPath]: dropIn, [path]: baseline })], { image: "quay.io/a/b:1" });
  expect(known.unexplained).toEqual([{ source: `${path}:4`, text: "RestrictAddressFamilies" }]);
});
