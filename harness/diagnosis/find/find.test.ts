import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../support/paths.js";
import { prepareCase } from "../case.js";
import { readCatalogue } from "../log-causes/causes.js";
import { logFindings } from "../log-causes/explain.js";
import { failedSteps } from "./failed-steps.js";
import { findingsOf, unexplainedBy } from "./index.js";

const image = "quay.io/acme/app:1";
const cases = packagePath("test/cases");
const named = (findings) => findings.map(({ code, basis, line }) => `${basis} ${code}${line ? `:${line}` : ""}`);
const pullError = (end, host = "quay.io") =>
  `failed to pull and unpack image "${host}/acme/app:1": failed to do request: Head "https://${host}/v2/acme/app/manifests/1": ${end}\n`;

async function answerOf(name, flags = {}, log?) {
  const saved = `${cases}/${name}/log.txt`;
  const given = log ? { log: "log" } : existsSync(saved) ? { log: saved } : { image };
  const known = await prepareCase([`${cases}/${name}/node`], { ...given, ...flags }, log);
  const findings = findingsOf(known);
  const unexplained = unexplainedBy({ ...known, unexplained: [] }, findings);
  return { findings: named(findings), unexplained: unexplained.map(({ source }) => source) };
}

describe("a node's files", () => {
  test.for([
    ["crio-proxy-on-docker", ["seen other-unit:3"]],
    ["docker-http-only", ["seen http-proxy-only:2"]],
    ["config-path-and-mirrors", ["seen config-conflict:4"]],
    ["ca-named-pem", ["seen ca-not-crt"]],
    ["no-resolver", ["seen no-resolver"]],
    ["credential-provider", ["seen credential-provider-failed"]],
    ["docker-408", ["likely packets-lost"]],
    ["wrong-clock", ["seen clock-behind"]],
    ["wrong-platform", ["seen wrong-platform"]],
    // The evidence does not show that there is a proxy, or which of two networks this is.
    ["first-proxy", ["likely no-proxy-set"]],
    ["kind-local-registry", ["likely registry-down", "likely registry-port"]],
    // A direct connection that is reset or ignored may be blocked, which says nothing of a proxy.
    ["kubeadm-default-pause", [expect.stringMatching(/^likely sandbox-image/), "likely packets-lost"]],
    ["firewall-resets-backend", ["likely firewall-allow-list", "likely connection-cut"]],
    ["docker-mtu-handshake", ["likely packets-lost"]],
    // The error's plain reading comes before a proxy that nothing mentions, and points to a mirror's line.
    ["docker-ipv6-only", ["likely no-route", "likely no-proxy-set"]],
    ["mirror-http-on-tls-port", [expect.stringMatching(/^likely registry-wants-tls:\d/)]],
    ["docker-stale-token", ["likely registry-login-refused"]],
    ["rke2-common-name-only", ["likely certificate-name"]],
    ["podman-no-subuids", ["seen subordinate-ids"]],
    ["router-breaks-a-records", ["likely ipv6-unreachable", "likely no-proxy-set"]],
    ["podman-small-var-tmp", ["seen disk-full"]],
    // A public name that does not exist is a sign of a closed network.
    ["docker-needs-proxy-dns", ["likely no-proxy-set", "likely name-unresolved"]],
    // These two have no log.
    ["linked-drop-in", ["likely curly-quotes:3"]],
    ["table-twice", ["likely config-syntax:10"]],
  ])("%s gives %s", async ([name, findings]) => {
    expect(await answerOf(name)).toEqual({ findings, unexplained: [] });
  });

  test.for(readdirSync(cases).filter((name) => name.startsWith("sound-")))("%s gives nothing", async (name) => {
    const flags = name === "sound-k3s-wildcard" ? { image: "reg.corp.example:5000/app:1", privateCa: true } : {};
    expect(await answerOf(name, flags)).toEqual({ findings: [], unexplained: [] });
  });

  test.for([
    [
      "store-unsupported",
      'failed to extract layer sha256:ab: failed to convert whiteout file "a/.wh.b": operation not supported',
    ],
    [
      "store-unsupported",
      "failed to extract layer sha256:ab: failed to mount /var/lib/containerd/tmpmounts/a: invalid argument",
    ],
    ["store-damaged", "failed to prepare extraction snapshot: parent snapshot sha256:ab does not exist: not found"],
    ["credential-helper", 'error getting credentials - err: exec: "docker-credential-pass": executable file not found'],
    [
      "registry-error",
      "unexpected status from HEAD request to https://quay.io/v2/a/manifests/1: 500 Internal Server Error",
    ],
    ["image-format", "failed to extract layer sha256:ab: archive/tar: invalid tar header"],
    ["tls-obsolete", 'Head "https://quay.io/v2/a/manifests/1": remote error: tls: protocol version not supported'],
  ])("sound files leave the plain reading %s", async ([code, error]) => {
    const log = `failed to pull and unpack image "${image}": ${error}\n`;
    expect((await answerOf("sound-socks", {}, log)).findings).toEqual([`likely ${code}`]);
  });

  test("a client's error about its credential helper is a failure, though it names no pull", async () => {
    const { findings } = await answerOf("docker-missing-helper", { image });
    expect(findings).toEqual([expect.stringMatching(/^likely setting-in-the-way/), "likely credential-helper"]);
  });

  test("an error that the files do not lead to is left unexplained", async () => {
    expect(await answerOf("sound-socks", {}, pullError("dial tcp 203.0.113.7:443: i/o timeout"))).toEqual({
      findings: [],
      unexplained: ["log:1"],
    });
  });

  test("a cause accounts for the errors that it gives, and for no other", async () => {
    const timedOut = "dial tcp 203.0.113.7:443: i/o timeout";
    const log = [
      pullError("x509: certificate signed by unknown authority", "harbor.corp.test"),
      pullError(timedOut, "ghcr.io"),
      pullError(timedOut),
    ];
    expect(await answerOf("linked-drop-in", { image }, log.join(""))).toEqual({
      findings: ["seen curly-quotes:3"],
      unexplained: ["log:1"],
    });
  });

  test("a refusal by the proxy shows a gap in NO_PROXY only if the host is known to be internal", async () => {
    const host = "registry.corp.internal";
    const log = pullError("Forbidden", host);
    expect((await answerOf("sound-accented-name", {}, log)).findings).toEqual([
      expect.stringMatching(/^likely no-proxy-not-listed/),
    ]);
    expect((await answerOf("sound-accented-name", { internal: [host] }, log)).findings).toEqual([
      expect.stringMatching(/^seen no-proxy-not-listed/),
    ]);
  });

  test("a credential provider for one registry does not explain another's refusal", async () => {
    const [providerFailed] = readFileSync(`${cases}/credential-provider/log.txt`, "utf8").split("\n");
    const log = `${providerFailed}\nE0415 17:54:21.000000 1 a.go:1] ${pullError("401 Unauthorized", "harbor.corp.test")}`;
    const { findings } = await answerOf("credential-provider", { image: "harbor.corp.test/acme/app:1" }, log);
    expect(findings).toEqual(["likely registry-login", "seen credential-provider-failed"]);
  });

  test("a node that should use a proxy needs no resolver", async () => {
    const log = pullError("dial tcp: lookup quay.io on [::1]:53: read udp [::1]:5->[::1]:53: read: connection refused");
    const { findings } = await answerOf("linked-drop-in", {}, log);
    expect(findings[0]).toMatch(/curly-quotes/);
    expect(findings).not.toContain("seen no-resolver");
  });
});

test.for([
  [
    "seen disk-full",
    `failed to pull and unpack image "${image}": failed to copy: write /var/lib/containerd/a: no space left on device`,
  ],
  ["seen client-certificate", pullError("remote error: tls: certificate required")],
  ["seen connection-forbidden", pullError("proxyconnect tcp: dial tcp 10.1.2.3:3128: connect: permission denied")],
  ["seen rate-limited", pullError("429 Too Many Requests")],
  ["likely packets-lost", pullError("net/http: TLS handshake timeout")],
  ["likely connection-cut", pullError("EOF")],
  ["likely web-page", `failed to pull image "${image}": unexpected media type text/html for sha256:1: not found`],
  ["likely content-altered", `failed to pull image "${image}": writing blob: Digest did not match, expected sha256:1`],
  [
    "likely access-denied",
    `failed to pull and unpack image "${image}": unexpected status from HEAD request: 403 Forbidden`,
  ],
  [
    "likely daemon-down",
    "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?",
  ],
  ["likely config-refused", "containerd: failed to load TOML: /etc/containerd/config.toml: (3, 1): parsing error"],
  ["likely no-login", pullError("Proxy Authentication Required")],
])("a log alone gives %s", ([finding, log]) => {
  const findings = named(logFindings(log, readCatalogue()).findings);
  if (finding.startsWith("seen")) expect(findings).toEqual([finding]);
  else expect(findings).toContain(finding);
});

describe("the probe's failed steps", () => {
  const request = (of, step, status, origin = `https://${of}`) => {
    const trouble = status > 0 ? "none" : "refused";
    return { of, step, route: "direct", origin, trouble, tunnel: 0, status, login: [], page: false };
  };
  const stepsOf = (...requests) =>
    failedSteps({ image, name: [], certificate: [], ca: [], "no-platform": [], request: requests }).map(
      ({ text }) => text,
    );
  const deadMirror = request("mirror.corp.test", "ping", 0);

  test("a dead mirror is none if the registry serves the image, or asks for a login", () => {
    expect(stepsOf(deadMirror, request("quay.io", "manifest", 200), request("quay.io", "blob", 200))).toEqual([]);
    expect(stepsOf(deadMirror, request("quay.io", "manifest", 401))).toEqual([]);
  });

  test("each host counts if none serves the image", () => {
    const atCdn = request("quay.io", "blob-redirect", 0, "https://cdn.quay.io");
    expect(stepsOf(deadMirror, request("quay.io", "manifest", 200), atCdn)).toEqual([
      expect.stringMatching(/mirror\.corp\.test.*refused/),
      expect.stringMatching(/cdn\.quay\.io.*refused/),
    ]);
    expect(stepsOf(request("quay.io", "manifest", 200), request("quay.io", "blob", 500))).toEqual([
      "The probe asked quay.io for the image's blob: the answer is status 500.",
    ]);
  });
});
