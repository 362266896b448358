import { appendFileSync, chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { packagePath } from "../../support/paths.js";
import { allImageSpecs, planImage, type PlanSettings } from "./recipes.js";

let root: string;
const nodes = [...allImageSpecs.flatMap((spec) => (spec.kind === "node" ? [`node ${spec.label}`] : [])), "tools"];
const everything = [...nodes, "gateway", "registry"];

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "pullrig-recipes-"));
  cpSync(packagePath("images"), join(root, "images"), { recursive: true });
  mkdirSync(join(root, "dist/bundles"), { recursive: true });
  for (const name of ["gateway", "registry"]) appendFileSync(join(root, `dist/bundles/${name}.cjs`), name);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

function plans(settings?: Partial<PlanSettings>) {
  return allImageSpecs.map((spec) =>
    planImage(spec, { base: { kind: "bootstrap" }, architecture: "arm64", root, ...settings }),
  );
}

function rebuiltAfter(change: () => void, settings?: Partial<PlanSettings>) {
  const before = plans().map(({ tag }) => tag);
  change();
  return plans(settings).flatMap(({ name, tag }) => (before.includes(tag) ? [] : [name]));
}

test.each([
  ["dist/bundles/gateway.cjs", ["gateway"]],
  ["images/service/Dockerfile", ["gateway", "registry"]],
  ["images/node/rootfs/new-file", nodes],
  ["images/install-packages", everything],
  ["images/finish-base", everything],
])("a change to %s rebuilds %j", (file, rebuilt) => {
  expect(rebuiltAfter(() => appendFileSync(join(root, file), "\n"))).toEqual(rebuilt);
});

test("another base or architecture rebuilds everything", () => {
  expect(rebuiltAfter(() => {}, { base: { kind: "image", template: "debian:{suite}" } })).toEqual(everything);
  expect(rebuiltAfter(() => {}, { architecture: "riscv64" })).toEqual(everything);
});

test("modes, times, the proxy and the mirror rebuild nothing", () => {
  const change = () => {
    chmodSync(join(root, "images/node/Dockerfile"), 0o700);
    utimesSync(join(root, "images/node/Dockerfile"), 1, 1);
    vi.stubEnv("http_proxy", "http://127.0.0.1:3128");
    vi.stubEnv("PULLRIG_MIRROR", "http://127.0.0.1/debian");
  };
  expect(rebuiltAfter(change)).toEqual([]);
});

test("an unknown version names the choices, and a missing bundle the remedy", () => {
  const settings = { base: { kind: "bootstrap" }, architecture: "arm64", root } as const;
  expect(() => planImage({ kind: "node", label: "0.9" }, settings)).toThrow(/"0.9". Choose from .*1\.7/);
  rmSync(join(root, "dist/bundles/gateway.cjs"));
  expect(() => planImage({ kind: "gateway" }, settings)).toThrow(/gateway.cjs is missing. Run "npm run build"/);
});
