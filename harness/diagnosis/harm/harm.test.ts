import fc from "fast-check";
import { stringify } from "smol-toml";
import { describe, expect, test } from "vitest";
import { stringify as yamlOf } from "yaml";
import type { FileRole } from "../customer.js";
import { diagnose } from "../analysis/index.js";
import { dropIn, evidenceOf, file, folder, mend, P, setupOf, step, variablesOf } from "../analysis/testing/cases.js";
import { searchForFix, works } from "../../repro/search.js";
import type { Setup, SetupFile } from "../setup.js";
import { doubtsAbout } from "./doubts.js";

const good = `Environment="HTTPS_PROXY=${P}"`;
const proxy = { host: "proxy.corp.test", port: 3128, tls: false, basis: "option" } as const;
const raw = (content: string, name = "proxy.conf") => file(`${folder}/${name}`, "drop-in", content);
const config = (text: string) => file("/etc/containerd/config.toml", "containerd-config", text);

function doubts(before: SetupFile, after: SetupFile, line: number) {
  const cause = { code: "any", file: before.path, line, explanation: "It is wrong." };
  return doubtsAbout(setupOf([before]), { setup: setupOf([after]) }, [cause]);
}

function likeliestFix(setup: Setup) {
  const [cause] = diagnose(evidenceOf(setup));
  return {
    ...cause!,
    variables: variablesOf(cause!.remedy!.setup),
    doubts: doubtsAbout(setup, cause!.remedy!, [cause!]),
  };
}

describe("a new proxy setting", () => {
  const cluster = { apiServer: { host: "api.test", port: 6443 }, podRanges: ["10.244.0.0/16"], domain: "k8s.test" };
  const all = "reg.test,api.test,10.96.0.0/12,10.244.0.0/16,.svc,.k8s.test";

  test.each<[string, SetupFile[], string]>([
    ["no-proxy-set", [], `localhost,127.0.0.1,${all}`],
    ["http-proxy-only", [dropIn(`Environment=HTTP_PROXY=${P}`)], `localhost,127.0.0.1,${all}`],
    ["http-proxy-only", [dropIn(`Environment=HTTP_PROXY=${P} NO_PROXY=10.0.0.0/8,.test`)], "10.0.0.0/8,.test,.svc"],
    ["curly-quotes", [dropIn(`Environment=“HTTPS_PROXY=${P}”\nEnvironment=“NO_PROXY=a”`)], `a,${all}`],
  ])("comes with NO_PROXY after %s", (code, files, list) => {
    const fix = likeliestFix(setupOf(files, { proxy, internal: ["reg.test:5000"] }, { cluster }));
    expect(fix).toMatchObject({ code, variables: { HTTPS_PROXY: P, NO_PROXY: list }, doubts: [] });
    expect(fix.remedy?.caveats.join()).toContain("do not give: the service range (assumed to be 10.96.0.0/12).");
  });

  test("comes with one for a client too", () => {
    const { setup } = mend(setupOf([], { proxy, internal: ["reg.test"] }, { client: "ctr" }));
    expect(setup.clientEnv).toEqual({ HTTPS_PROXY: P, NO_PROXY: "localhost,127.0.0.1,reg.test" });
  });
});

describe("a remedy", () => {
  const start = "ExecStart=\nExecStart=/opt/old";
  test.each<[string, SetupFile[]]>([
    ["not-conf", [dropIn(`${good}\n${start}`, "proxy.conf.bak")]],
    ["no-section", [raw(`${good}\n${start}\n`)]],
    ["wrong-section", [raw(`[service]\n${good}\nEnvironment=TMPDIR=/x\n`)]],
    ["environment-reset", [dropIn(`${good}\nEnvironment=GODEBUG=x`), dropIn("Environment=", "z.conf")]],
    ["environment-file-unused", [file("/etc/default/containerd", "environment-file", `HTTPS_PROXY=${P}\nOPTS=x\n`)]],
    [
      "misnamed-folder",
      [file("/etc/systemd/system/containerd.d/p.conf", "other-unit", `[Service]\n${good}\n${start}`)],
    ],
  ])("for %s brings nothing else to life", (code, files) => {
    const fix = likeliestFix(setupOf(files));
    expect(fix).toMatchObject({ code, variables: { HTTPS_PROXY: P }, doubts: [] });
    expect(fix.remedy?.setup.files).toEqual([...files, expect.objectContaining({ source: "the fix" })]);
  });

  test.each([
    [".corp.test", "registry.corp.test", 1],
    ["registry.corp.test", "registry.corp.test", 0],
    [".io", "quay.io", 0],
    ["*", "quay.io", 0],
  ])("that takes %s out of NO_PROXY for %s has %i doubts", (entry, host, count) => {
    const files = [dropIn(`${good}\nEnvironment=NO_PROXY=${entry}`)];
    const fix = likeliestFix(setupOf(files, {}, { image: `${host}/a/b:1`, cluster: {} }));
    expect(fix.code).toBe("no-proxy-too-broad");
    expect(fix.doubts).toHaveLength(count);
  });
});

test.each<[SetupFile, SetupFile, number, string]>([
  [raw(`${good}\nExecStart=/x`), raw(`[Service]\n${good}\nExecStart=/x`), 1, "puts into effect ExecStart in"],
  [dropIn(`${good} TOKEN=S3CRET`), dropIn(good), 2, "drops TOKEN from the variables"],
  [dropIn(`${good} HTTP_PROXY=${P}`), dropIn(good), 2, "drops HTTP_PROXY from"],
  [dropIn(`${good} no_proxy=a,b`), dropIn(`${good} no_proxy=a,b NO_PROXY=a`), 2, "takes an entry out"],
  [dropIn(good), dropIn(`${good}\n[Unit`), 2, "systemd cannot parse"],
  [config("[a]\n[b]\n[a]\nkey = 1\n"), config("[a]\n[b]\n# [a]\nkey = 1\n"), 3, "moves a.key into another table"],
  [config("[a]\n[b\nkey = 1\n"), config("[a]\n# [b\nkey = 1\n"), 2, "moves b.key into another table"],
  [config("a = 1\n"), config("a = \n"), 1, "is not valid TOML"],
  [config('[plugins."io.x"]\na = 1\n'), config('version = 2\n[plugins."io.x"]\na = 1\n'), 1, 'effect plugins."io.x".a'],
  [
    file("/d.json", "daemon-json", '{\n"a": 1,\n"b": 2,\n}'),
    file("/d.json", "daemon-json", '{"b": 2}'),
    3,
    "drops a from",
  ],
])("harm %# is named, without a value", (before, after, line, words) => {
  expect(doubts(before, after, line)).toEqual([expect.stringContaining(words)]);
  expect(doubts(before, after, line).join()).not.toContain("S3CRET");
});

test("only what a remedy says it touches excuses a change, and no word of its explanation does", () => {
  const [before, after] = [config("a = 1\ndata_root = 2\n"), config("a = 3\n")];
  const cause = { code: "any", file: before.path, line: 1, explanation: "It is wrong, unlike data_root." };
  const doubtsIf = (touches: string[]) => doubtsAbout(setupOf([before]), { setup: setupOf([after]), touches }, [cause]);
  expect(doubtsIf([])).toEqual([expect.stringContaining("drops data_root")]);
  expect(doubtsIf(["data_root"])).toEqual([]);
});

test("a doubt keeps a fix whose pull works from being proved", async () => {
  const setup = setupOf([dropIn(`${good} NO_PROXY=.corp.test`)], {}, { image: "r.corp.test/a:1" });
  const observe = (one: Setup) => {
    const observed = evidenceOf(one);
    return Promise.resolve(observed.pull?.ok ? { ...observed, pull: step(null, { blocked: false }) } : observed);
  };
  const { fix } = await searchForFix({ setup, observed: await observe(setup) }, [], observe);
  expect(fix).toMatchObject({ proved: false, doubts: [expect.stringContaining("other hosts may need")] });
  expect(works(fix!)).toBe(true);
});

test("of a key that is set twice, the blamed value may be the one that stays", () => {
  expect(doubts(config("[a]\nx = 1\nx = 2\n"), config("[a]\n# x = 1\nx = 2\n"), 3)).toEqual([]);
});

test("damage to a key that the cause is not about is always caught, and the bare fix never is", () => {
  type Values = Record<string, string>;
  const lines = (values: Values, lead = "") => Object.entries(values).map(([key, one]) => `${lead}${key}=${one}\n`);
  const inTable = (mirror: string, values: Values) => ({ mirror, table: { inner: values } });
  const unit = (mirror: string, rest: string[]) => `[Service]\nEnvironment=HTTPS_PROXY=${mirror}\n${rest.join("")}`;
  const formats: [string, FileRole, number, (mirror: string, values: Values) => string][] = [
    ["/c.toml", "containerd-config", 1, (mirror, values) => stringify(inTable(mirror, values))],
    ["/d.json", "daemon-json", 2, (mirror, values) => JSON.stringify(inTable(mirror, values), null, 2)],
    ["/d.json", "daemon-json", 1, (mirror, values) => JSON.stringify(inTable(mirror, values))],
    ["/r.yaml", "registries-yaml", 1, (mirror, values) => yamlOf(inTable(mirror, values))],
    [`${folder}/a.conf`, "drop-in", 2, (mirror, values) => unit(mirror, lines(values))],
    [`${folder}/a.conf`, "drop-in", 2, (mirror, values) => unit(mirror, lines(values, "Environment="))],
  ];
  const keys = fc.uniqueArray(fc.stringMatching(/^Key[a-h]{1,4}$/), { minLength: 3, maxLength: 6 });
  const damages = fc.constantFrom("drop", "change", "add", "rename");
  const property = fc.property(
    fc.constantFrom(...formats),
    keys,
    damages,
    ([path, role, line, write], names, damage) => {
      const [spare = "", victim = ""] = names;
      const values = Object.fromEntries(names.slice(1).map((name, at) => [name, `S3CRET${at}`]));
      const { [victim]: value = "", ...others } = values;
      const damaged = {
        drop: others,
        change: { ...values, [victim]: "other" },
        add: { ...values, [spare]: "new" },
        rename: { ...others, [spare]: value },
      }[damage];
      const after = (some: Values) =>
        doubts(file(path, role, write("a", values)), file(path, role, write("b", some)), line);
      expect(after(values)).toEqual([]);
      expect(after(damaged).join()).toContain(damage === "add" ? spare : victim);
      expect(after(damaged).join()).not.toContain("S3CRET");
    },
  );
  fc.assert(property, { seed: 13, numRuns: 300 });
});

test.for([
  ['configs."a.test".tls.insecure_skip_verify = false', 0],
  ['configs."a.test".tls.cert_file = ""', 0],
  ['mirrors."docker.io".endpoint = ["https://registry-1.docker.io"]', 0],
  ['mirrors."a.test".endpoint = ["https://a.test/v2"]', 0],
  ['configs."a.test".tls.insecure_skip_verify = true', 1],
  ['mirrors."a.test".endpoint = ["http://a.test"]', 1],
  ['mirrors."a.test".endpoint = ["https://a.test"]', 1, 'mirrors."*".endpoint = ["https://m.test"]\n'],
] as const)("a fix that drops %s has %i doubts", ([dropped, count, kept = ""]) => {
  const start = `version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\n${kept}`;
  expect(doubts(config(`${start}${dropped}\n`), config(start), 1)).toHaveLength(count);
});
