import { describe, expect, test } from "vitest";
import { summarizeOutcome } from "./outcome-words.js";
import { abridgedLength, excerpt } from "./excerpt.js";
import { checkOutcome } from "./expectations.js";
import { classifyFailure } from "./failure-kinds.js";
import { printable } from "./printable.js";
import { compareSettings } from "./settings.js";
import { routeOf } from "./traffic.js";

test.each([
  ["dial tcp 198.18.8.1:443: i/o timeout: context deadline exceeded", "dial-timeout"],
  ["proxyconnect tcp: dial tcp 198.18.2.1:3128: i/o timeout", "proxy-unreachable"],
  ["proxyconnect tcp: dial tcp: lookup http on 198.18.0.2:53: no such host", "proxy-unreachable"],
  ["dial tcp: lookup quay.io on 198.18.0.2:53: no such host", "dns-failure"],
  ['Head "https://quay.io/v2/a/manifests/1": Forbidden', "proxy-denied"],
  ["unexpected status from HEAD request: 403 Forbidden", "registry-unauthorized"],
  [`"layer-sha256:a0" failed size validation: 100000 != 1134322: failed precondition`, "connection-cut"],
  [`failed to pull and unpack image "quay.io/a:1": context canceled`, "pull-canceled"],
  ["dial tcp 198.18.8.1:443: connect: no route to host", "no-route-to-host"],
  ["proxyconnect tcp: dial tcp 198.18.2.1:3128: connect: no route to host", "proxy-unreachable"],
  ["dial tcp [2001:db8::1]:443: connect: network is unreachable", "network-unreachable"],
  ["dial tcp [2001:db8::1]:443: connect: cannot assign requested address", "address-unavailable"],
  ["dial tcp: lookup quay.io on 198.18.0.2:53: dial udp 198.18.0.2:53: connect: network is unreachable", "dns-failure"],
  ["failed to resolve rootfs: unexpected media type text/html for sha256:a0: not found", "block-page"],
  ['Head "https://quay.io/v2/a/manifests/1": remote error: tls: handshake failure', "tls-handshake-failure"],
  ['Head "https://quay.io/v2/a/manifests/1": net/http: timeout awaiting response headers', "response-timeout"],
  ["proxyconnect tcp: tls: oversized record received with length 20527", "proxy-not-tls"],
  ["x509: certificate is not valid for any names, but wanted to match quay.io", "wrong-name-certificate"],
  ["x509: cannot validate certificate for 10.0.0.1 because it doesn't contain any IP SANs", "wrong-name-certificate"],
  ["socks connect tcp proxy:3128->quay.io:443: unexpected protocol version 72", "proxy-wrong-protocol"],
  ['Get "https://quay.io/v2/": remote error: tls: certificate required', "client-certificate-required"],
  ["missing client certificate client.cert for key client.key", "incomplete-key-pair"],
  ["x509: certificate has expired or is not yet valid: current time T is before U", "not-yet-valid-certificate"],
  ["x509: certificate has expired or is not yet valid: current time T is after U", "expired-certificate"],
  ["failed to copy: write /var/lib/containerd/a: no space left on device", "disk-full"],
  ["inotify_add_watch /etc/cni: no space left on device", "unknown"],
  ["mkdir /sys/fs/cgroup/memory/a: no space left on device", "unknown"],
  ["failed to resolve rootfs: no match for platform in manifest: not found", "wrong-platform"],
  ["exec /bin/sleep: exec format error", "exec-format-error"],
  ["bash: line 1: frobnicate: command not found", "unknown"],
])("classifies %s", (message, kind) => expect(classifyFailure(message)).toBe(kind));

test.each([
  [["dns node"], "none"],
  [["dns node", "firewall node"], "direct"],
  [["proxy node", "dns proxy", "registry proxy"], "proxy"],
  [["proxy node", "registry node"], "mixed"],
])("the route of %j is %s", (events, route) => {
  expect(routeOf(events.map((event) => ({ seenBy: event.split(" ")[0], from: event.split(" ")[1] })))).toBe(route);
});

test.each([
  [{ failure: "unknown", exitStatus: 3, route: "none" }, "exit status 3"],
  [{ failure: "unknown", exitStatus: 22, route: "proxy" }, "exit status 22, via proxy"],
  [{ failure: "dial-timeout", exitStatus: 1, route: "direct" }, "dial-timeout, via direct"],
  [{ failure: null, exitStatus: 0, route: "none" }, "success"],
])("%j is summarized as %s", (step, words) => expect(summarizeOutcome(step)).toBe(words));

test.each([
  ["403 unauthorized site", "unauthorized site", "proxy-denied"],
  ["407 authenticationrequired", "authenticationrequired", "proxy-auth-required"],
  ["502 notresolvable", "notresolvable", "proxy-bad-gateway"],
  ["403 URLBlocked", "unexpected EOF", "connection-cut"],
])("after the proxy's %s, %s is %s", (answer, words, kind) => {
  expect(classifyFailure(`Head "https://quay.io/v2/": ${words}`, [{ seenBy: "proxy", answer }])).toBe(kind);
});

test("untrusted-certificate is met by any x509 error, and the narrower kinds only by their own", () => {
  const met = (failure, expected) => checkOutcome({ failure, route: "direct", message: "" }, expected, {}).met;
  expect(met("expired-certificate", "untrusted-certificate")).toBe(true);
  expect(met("wrong-name-certificate", "untrusted-certificate")).toBe(true);
  expect(met("untrusted-certificate", "expired-certificate")).toBe(false);
  expect(met("expired-certificate", null)).toBe(false);
});

test("a misspelt kind, route or option is an error, so that .not cannot pass by it", () => {
  const step = { failure: null, route: "none", message: "" };
  expect(() => checkOutcome(step, "timeout", {})).toThrow("dial-timeout");
  expect(() => checkOutcome(step, null, { via: "proxied" })).toThrow("proxy, direct, mixed, none");
  expect(() => checkOutcome(step, null, { route: "proxy" })).toThrow("via, message");
});

describe("written variables", () => {
  test("are compared by the last of each name, and by length where abridged", () => {
    const written = [
      ["A", "old"],
      ["A", "new"],
      ["B", "1"],
      ["C", "1"],
      ["D", "ab\x013\x01"],
      ["E", "ab\x014\x01"],
    ];
    const variables = written.map(([name, value]) => ({ name, value, file: "f", line: 1 }));
    const statuses = (running) => compareSettings(variables, running).map(({ status }) => status);
    expect(statuses({ A: "new", B: "2", D: "abcde", E: "abcde" })).toEqual([
      "in-effect",
      "differs",
      "missing",
      "in-effect",
      "differs",
    ]);
    expect(new Set(statuses(undefined))).toEqual(new Set(["not-running"]));
  });
});

test("an excerpt ends between words and gives the true size", () => {
  expect(abridgedLength("a,b\x01100\x01")).toBe(103);
  expect(excerpt("one,two,thr\x012097152\x01")).toBe("one,two,… (2.0 MB)");
  expect(excerpt("short")).toBe("short");
});

test("terminal escapes become text", () => {
  expect(printable("a\x1b[2J\r\u202e\tb\n")).toBe("a\\x1b[2J\\x0d\\u202e\tb\n");
});

test.each([
  ['failed to do request: Head "https://quay.io/v2/a/manifests/1": URLBlocked', "proxy-denied"],
  ['err="Get \\"https://quay.io/v2/\\": Access Denied by policy" image="a"', "proxy-denied"],
  ['Get "https://quay.io/v2/": Service Unavailable', "proxy-bad-gateway"],
  ['Get "https://quay.io/v2/": EOF', "connection-cut"],
  ["runc create failed: can't get final child's PID from pipe: EOF", "unknown"],
])("with no traffic, %s is %s", (message, kind) => expect(classifyFailure(message)).toBe(kind));
