import fc from "fast-check";
import { expect, test } from "vitest";
import { formatEndpoint, parseHost } from "./address.js";
import { Logins } from "./logins.js";
import { parseParentUrl } from "./parent-url.js";
import { canonicalPath, passes } from "./request-filter.js";
import { RuleSet } from "./rules.js";
import { parseConnectTarget, parseHttpTarget } from "./request-target.js";

const holds = (...property) => fc.assert(fc.property(...property), { seed: 4, numRuns: 300 });
const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 8 });
const endpoint = fc.record({
  host: fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()).map(parseHost).filter(Boolean),
  port: fc.integer({ min: 1, max: 65535 }),
});
const rule = fc.record(
  {
    action: fc.constantFrom("allow", "deny"),
    pattern: fc.constantFrom("*", "a.test", "b.test", "10.0.0.0/8"),
    method: fc.constantFrom("GET", "PUT"),
    path: fc.constantFrom("/v2/*", "*/blobs/*"),
  },
  { requiredKeys: ["action", "pattern"] },
);
const policy = fc.record({ rules: fc.array(rule), otherwise: fc.constantFrom("allow", "deny") });
const request = fc.record({ method: fc.constantFrom("GET", "PUT"), path: fc.constantFrom("/", "/v2/", "/v2/blobs/a") });
const tunnel = { host: "a.test", port: 443, address: "10.0.0.1" };

test("a path glob agrees with its regular expression", () =>
  holds(textOf("ab/*"), textOf("ab/"), (glob, path) => {
    const expected = new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(path);
    expect(passes({ path: glob }, { method: "GET", path })).toBe(expected);
  }));

test("if a decrypted request is allowed, so is its tunnel", () =>
  holds(policy, request, (config, request) => {
    const rules = new RuleSet(config);
    fc.pre(rules.decide({ ...tunnel, request }).decision === "allowed");
    expect(rules.decide({ ...tunnel, intercepted: true }).decision).toBe("allowed");
  }));

test("a method or a path never decides an opaque tunnel", () =>
  holds(policy, (config) => {
    const byHost = { ...config, rules: config.rules.filter(({ method, path }) => !method && !path) };
    expect(new RuleSet(config).decide(tunnel).decision).toBe(new RuleSet(byHost).decide(tunnel).decision);
  }));

test("escapes, dot segments and the query do not change a path", () =>
  holds(textOf("abc/"), (path) => {
    const escaped = path.replace(/[ab]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
    expect(canonicalPath(`/x/.././${escaped}?q=/`)).toBe(`/${path}`);
  }));

test("a target is read back as it was written, in any case and behind any login", () =>
  holds(endpoint, textOf("a:@%"), fc.webPath(), (target, login, path) => {
    const authority = formatEndpoint(target).toUpperCase();
    expect(parseConnectTarget(authority)).toEqual(target);
    expect(parseHttpTarget(`HTTP://${login}@${authority}${path}#x`)).toEqual({
      ...target,
      authority,
      path: path || "/",
    });
  }));

test("any text is either refused or gives a sound target", () =>
  holds(textOf("aZ1.:[]/\\@%#? é"), fc.constantFrom("", ":80"), (start, end) => {
    for (const target of [parseConnectTarget(start + end), parseHttpTarget(`http://${start}${end}`)].filter(Boolean)) {
      expect(parseConnectTarget(formatEndpoint(target))).toEqual({ host: target.host, port: target.port });
      expect(canonicalPath(target.path ?? "/")).toMatch(/^\//);
    }
  }));

test("any login in a parent's URL opens that parent, and no other password does", () =>
  holds(fc.string({ minLength: 1 }), fc.string({ unit: "grapheme" }), (user, password) => {
    fc.pre(!user.includes(":"));
    const url = `http://${encodeURIComponent(user)}:${encodeURIComponent(password)}@parent.test`;
    const [, header] = parseParentUrl(url).loginHeaders;
    expect(new Logins([{ user, password }]).check(header)).toEqual({ user });
    expect(new Logins([{ user, password: `${password}x` }]).check(header).user).toBeUndefined();
  }));
