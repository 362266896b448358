import { expect, test } from "vitest";
import { UsageError } from "../../support/errors.js";
import { baseSetting, mirrorSetting, hostProxyVariables } from "./settings.js";

test("the base defaults by the kind of engine, and PULLRIG_BASE overrides either", () => {
  expect(baseSetting("private", {})).toEqual({ kind: "bootstrap" });
  expect(baseSetting("user", { PULLRIG_BASE: "" })).toEqual({ kind: "image", template: "debian:{suite}-slim" });
  expect(baseSetting("user", { PULLRIG_BASE: "bootstrap" })).toEqual({ kind: "bootstrap" });
  const template = "hub.example.com:5000/library/debian:{suite}";
  expect(baseSetting("private", { PULLRIG_BASE: template })).toEqual({ kind: "image", template });
});

test.each(["debian:trixie", "Bootstrap", "debian:{suite} AS x", "debian:{suite}-{arch}"])(
  "refuses base %j",
  (value) => {
    expect(() => baseSetting("user", { PULLRIG_BASE: value })).toThrow(UsageError);
  },
);

test("the mirror is optional", () => {
  expect(mirrorSetting({ PULLRIG_MIRROR: " " })).toBeUndefined();
  expect(mirrorSetting({ PULLRIG_MIRROR: "https://a.example/debian\n" })).toBe("https://a.example/debian");
});

test.each(["me:hunter2@a.example/debian", "http://me:hunter2@a.example/debian main", "http://me:hunter2@:x"])(
  "refuses mirror %j without quoting it",
  (value) => {
    expect(() => mirrorSetting({ PULLRIG_MIRROR: value })).toThrow(/^PULLRIG_MIRROR must be(?!.*hunter2)/);
  },
);

test("a proxy with no scheme gets one", () => {
  const env = { http_proxy: "proxy:3128", no_proxy: "mirror" };
  expect(hostProxyVariables(env)).toEqual({ http_proxy: "http://proxy:3128", no_proxy: "mirror" });
});

test("proxy variables of either case reach apt in lower case", () => {
  const env = { HTTP_PROXY: "http://upper", https_proxy: "http://lower", HTTPS_PROXY: "http://upper", no_proxy: "" };
  expect(hostProxyVariables(env)).toEqual({ http_proxy: "http://upper", https_proxy: "http://lower" });
});
