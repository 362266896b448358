import { expect, test } from "vitest";
import { project } from "../../../test/testing/cli.js";
import { prepareCase } from "../case.js";
import { unseenBy } from "./index.js";

const record = (kind, fields) => [kind, ...Object.entries(fields).map((field) => field.join("="))].join("\t");
const proxy = (fields) =>
  record("proxy", {
    address: "proxy.corp:3128",
    source: "files",
    speaks: "http",
    trouble: "none",
    schemes: "",
    login: "unwanted",
    ...fields,
  });
const ask = (of, route, fields) =>
  record("request", {
    of,
    step: "manifest",
    route,
    origin: `https://${of}`,
    trouble: "none",
    tunnel: "000",
    status: "000",
    login: "",
    page: 0,
    ...fields,
  });
const certificate = (host, route, trust, issuer = "CN=Corp") =>
  record("certificate", { route, origin: `https://${host}`, issuer, trust });
const ca = (path, trust) => record("ca", { route: "proxy", origin: "https://quay.io", path, trust });
const blocked = ask("quay.io", "direct", { trouble: "dropped" });
const proxied = ask("quay.io", "proxy", { tunnel: 200, status: 200 });

async function caseOf(context, lines, { image = "quay.io/a/b:1", flags = {}, end = "end" } = {}) {
  const folder = project(context, {
    "etc/systemd/system/containerd.service.d/a.conf":
      "[Service]\nEnvironment=HTTPS_PROXY=http://svc:xxxx@proxy.corp:3128\n",
    ".pullrig/probe": [record("image", { name: image }), ...lines, end].join("\n"),
  });
  return prepareCase([folder], { out: "", ...flags });
}

test.for([
  ["a firewall that drops", [proxy(), blocked, proxied], { egress: "drop", internal: [] }],
  ["a proxy that is down", [proxy({ speaks: "", trouble: "refused" }), blocked], { proxy: { down: true } }],
  ["a proxy with no name", [proxy({ speaks: "", trouble: "no-name" }), blocked], { unresolved: ["proxy.corp"] }],
  ["a proxy that speaks TLS", [proxy({ speaks: "https" }), blocked, proxied], { proxy: { tls: true } }],
  [
    "another proxy than the files'",
    [proxy({ address: "new.corp:80", source: "option" }), blocked, proxied],
    { proxy: { host: "new.corp", basis: "option" } },
  ],
  [
    "a second proxy, where the daemon's has no name",
    [
      record("dead-proxy", { address: "proxy.corp:3128", trouble: "no-name" }),
      proxy({ address: "new.corp:80" }),
      blocked,
      proxied,
    ],
    { proxy: { host: "new.corp" }, unresolved: ["proxy.corp"] },
  ],
  [
    "a pinned address that the registry has left",
    [
      proxy(),
      record("pin", { host: "quay.io", address: "10.1.1.1", dns: "10.2.2.2", stale: 1 }),
      ask("quay.io", "direct", { status: 200 }),
    ],
    { stalePins: ["quay.io"] },
  ],
  [
    "a mirror that lacks the image under its path",
    [
      proxy(),
      blocked,
      proxied,
      ask("m.corp", "direct", { step: "ping", status: 200 }),
      ask("m.corp", "direct", { status: 404 }),
    ],
    { registries: { "m.corp": { lacksImage: true } } },
  ],
  [
    "a login that is taken",
    [proxy({ schemes: "basic,ntlm", login: "accepted" }), blocked, proxied],
    { proxy: { login: { user: "svc" } } },
  ],
  [
    "a login that is refused",
    [proxy({ schemes: "basic", login: "refused" }), blocked],
    { proxy: { login: { user: "YOUR_USER" } } },
    /owner can tell/,
  ],
  [
    "a proxy that fails",
    [proxy(), blocked, ask("quay.io", "proxy", { tunnel: 503, trouble: "proxy-refused" })],
    { refusal: "502", allow: [] },
    /may have tried/,
  ],
  [
    "a decrypting proxy whose CA is one of two",
    [
      proxy(),
      blocked,
      proxied,
      certificate("quay.io", "proxy", "untrusted"),
      ca("/a.crt", "untrusted"),
      ca("/b.crt", "trusted"),
    ],
    { intercept: true, otherCas: ["/a.crt"] },
  ],
  [
    "a mirror that lacks what the registry has",
    [proxy(), blocked, proxied, ask("m.corp", "direct", { status: 404 })],
    { registries: { "m.corp": { lacksImage: true, internal: true }, "quay.io": { lacksImage: false } } },
  ],
])("%s is the one network", async ([, lines, network, doubt], context) => {
  const { networks, obstacle, setup } = await caseOf(context, lines);

  expect(obstacle).toBeUndefined();
  expect(setup.image).toBe("quay.io/a/b:1");
  expect(networks).toMatchObject([[{ network, doubt: doubt && expect.stringMatching(doubt) }]]);
});

test("a private address makes a refusing host a registry that is down, and a public one a firewall", async (context) => {
  const networkAt = async (addresses) => {
    const lines = [
      proxy(),
      record("name", { host: "r.example", addresses }),
      ask("r.example", "direct", { trouble: "refused" }),
      ask("r.example", "proxy", { tunnel: 403, trouble: "proxy-refused" }),
    ];
    return (await caseOf(context, lines, { image: "r.example/a:1" })).networks[0][0].words;
  };

  expect(await networkAt("10.1.2.3")).toBe("an internal registry, r.example, that is down");
  expect(await networkAt("203.0.113.9")).toBe(
    "a proxy behind a closed firewall and a proxy whose allow-list lacks r.example",
  );
});

test.for([
  [/did not test proxy.corp:3128/, [blocked]],
  [/neither as an HTTP nor as a SOCKS5/, [proxy({ speaks: "", trouble: "curl-56" }), blocked]],
  [/offers none of Basic/, [proxy({ schemes: "digest", login: "untried" }), blocked]],
  [/connected directly/, [proxy(), ask("quay.io", "direct", { status: 200, page: 1 }), proxied]],
  [/with 429/, [proxy(), blocked, ask("quay.io", "proxy", { tunnel: 200, status: 429 })]],
  [/node's clock/, [proxy(), blocked, proxied, certificate("quay.io", "proxy", "expired")]],
  [
    /ca-certificates package/,
    [proxy(), blocked, proxied, certificate("quay.io", "proxy", "untrusted", "C=US; O=Amazon; CN=M02")],
  ],
  [/does not recognize/, [proxy(), blocked, ask("quay.io", "proxy", { trouble: "no-time" })]],
])("what the lab cannot build is an obstacle: %s", async ([obstacle, lines], context) => {
  expect((await caseOf(context, lines)).obstacle).toMatch(obstacle);
});

test.for([
  [/it is cut short/, [blocked], { end: "" }],
  [/its line 2 cannot be read/, [ask("quay.io", "sideways")], {}],
  [/no request/, [], {}],
  [/another registry, ghcr.io/, [blocked], { image: "ghcr.io/a/b:1" }],
  [/the options describe the network/, [blocked], { flags: { intercept: true } }],
])("a probe is passed over with a note: %s", async ([note, lines, options], context) => {
  const { assumptions, probed } = await caseOf(context, lines, {
    ...options,
    flags: { image: "quay.io/a/b:1", ...options.flags },
  });

  expect(assumptions).toContainEqual(expect.stringMatching(note));
  expect(probed.possible ?? probed.obstacle).toBeUndefined();
});

const blob = (status) => ask("quay.io", "proxy", { step: "blob", tunnel: 200, status });

test.for([
  ["all of it", [proxied, blob(206)], "quay.io", "proxy", undefined],
  ["another route", [proxied, blob(206)], "quay.io", "node", /reached quay.io directly/],
  ["a blob that is refused", [proxied, blob(403)], "quay.io", "proxy", /was status 403/],
  [
    "a demand for a login",
    [ask("quay.io", "proxy", { tunnel: 200, status: 401 })],
    "quay.io",
    "proxy",
    /takes credentials/,
  ],
  ["only a mirror's ping", [ask("m.corp", "direct", { step: "ping", status: 200 })], "m.corp", "node", /only asked/],
])("a pull in the lab is held against a probe that saw %s", async ([, lines, host, from, unseen], context) => {
  const { customer, setup } = await caseOf(context, [proxy(), blocked, ...lines]);
  const served = { seenBy: "registry", from, host, request: "HEAD /v2/a/b/manifests/1", blocked: false };

  expect(unseenBy(customer.probe, setup, [served])).toEqual(unseen ? [expect.stringMatching(unseen)] : []);
});
