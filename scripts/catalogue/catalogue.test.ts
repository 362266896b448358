import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { describe, expect, onTestFinished, test } from "vitest";
import { cell, results, step } from "../../harness/report/testing/results.js";
import { cataloguedCells } from "./coverage.js";
import { catalogueOf, withSavedFolders } from "./entries.js";
import { catalogueFiles, staleDiffs } from "./files.js";
import { distinctiveMessage } from "./message.js";
import { cataloguePage } from "./page.js";

const versions = ["1.4", "1.7", "2.1"];
const about = { cause: "No proxy.", fix: "Set one.", report: "acme/app#7" };
const name = { file: "field/a.scenario.ts", scenario: "no proxy" };
const ran = (label, steps = [step()], fields = {}) => cell({ ...name, about, label, steps, ...fields });
const failed = (failure, message) => step({ ok: false, failure, message });
const refused = (address) => failed("connection-refused", `dial tcp ${address}:443: connect: connection refused`);

test.each([
  [
    'rpc error: code = Unknown desc = failed to pull and unpack image "quay.io/a:1": failed to resolve reference "quay.io/a:1": failed to do request: Head "https://quay.io/v2/a/manifests/1": dial tcp 198.18.8.1:443: i/o timeout',
    'Head "…": dial tcp ADDRESS:443: i/o timeout',
  ],
  ['time="2026-01-01T00:00:00Z" level=info msg="trying next host"\nctr: failed to resolve image: EOF\n', "EOF"],
  ["read tcp 198.18.4.2:51234->198.18.2.1:3128: read: reset", "read tcp ADDRESS:PORT->ADDRESS:3128: read: reset"],
  ["proxyconnect tcp: dial tcp 127.0.0.1:3128: refused", "proxyconnect tcp: dial tcp 127.0.0.1:3128: refused"],
  [`unexpected commit digest sha256:${"ab".repeat(32)}`, "unexpected commit digest sha256:…"],
  ["Deadline exceeded after 50.001s,LB pick: 0.001s,remote_addr=/tmp/pullrig-ZCYOfS/cri", "Deadline exceeded"],
  [`"layer-sha256:${"ab".repeat(32)}" failed size validation: 10 != 312`, '"…" failed size validation: N != N'],
  ["dial tcp 198.18.8.1:443: i/o timeout: context deadline exceeded", "dial tcp ADDRESS:443: i/o timeout"],
  ["dial tcp [2001:db8:1ab::c613:6803]:443: i/o timeout", "dial tcp [ADDRESS]:443: i/o timeout"],
  ["short read: expected 1024 bytes but got 0", "short read: expected N bytes but got N"],
  ["request to https://quay.io/v2/: 429 Too Many Requests", "request to …: 429 Too Many Requests"],
  [
    'failed to "StartContainer" for "app" with ErrImagePull: "rpc error: code = Unknown desc = failed to pull and unpack image "a:1": Head "https://a/v2/": Forbidden"',
    'Head "…": Forbidden',
  ],
  ['failed to "StartContainer" for "app" with ErrImagePull: "failed to pull image "a:1": EOF"', "EOF"],
  ['Failed to pull image "a:1": rpc error: code = Unknown desc = EOF', "EOF"],
  ['error: failed to pull image "a:1": failed to pull image a:1: EOF', "EOF"],
  ['kube-apiserver[113]: E1225 19:32:11.065796     113 run.go:72] "command failed"', '"command failed"'],
  [
    '[core] [Channel #2] Err: connection error: desc = "transport: Error while dialing: dial tcp: refused"',
    "dial tcp: refused",
  ],
  [
    "Error: unable to copy from source docker://a:1: initializing source docker://a:1: pinging a: EOF",
    "pinging a: EOF",
  ],
  [
    "directives don't match any configuration option: b, c, a",
    "directives don't match any configuration option: a, b, c",
  ],
  ["readLoopPeekFailLocked: remote error: tls: certificate required", "remote error: tls: certificate required"],
  ["no matching manifest for linux/arm64/v8 in the list", "no matching manifest for linux/ARCH in the list"],
  ['no image for architecture "arm64", variant "v8"', 'no image for architecture ARCH, variant "…"'],
])("keeps only what is distinctive and stable of %j", (message, expected) => {
  expect(distinctiveMessage({ message })).toBe(expected);
});

test("takes Docker's wordings of a time-out for one", () => {
  const awaiting = "(Client.Timeout exceeded while awaiting headers)";
  const canceled = `net/http: request canceled while waiting for connection ${awaiting}`;
  for (const ending of [
    canceled,
    "context deadline exceeded",
    `context deadline exceeded ${awaiting}`,
    "dial tcp 198.18.0.9:443: i/o timeout",
  ]) {
    const message = `Error response from daemon: Get "https://quay.io/v2/": ${ending}`;
    expect(distinctiveMessage({ message })).toBe(`Get "…": ${canceled}`);
  }
});

describe("the catalogue", () => {
  const cells = [ran("1.4"), ran("1.7", [refused("198.18.0.1"), step()]), ran("2.1", [refused("198.18.0.2"), step()])];

  test("joins the versions that fail alike, and names those that work", () => {
    const message = "dial tcp ADDRESS:443: connect: connection refused";
    const catalogue = catalogueOf(cells, versions);
    expect(catalogue.failures).toEqual([
      { kind: "connection-refused", message, ...about, ...name, versions: ["1.7", "2.1"] },
    ]);
    const page = cataloguePage(catalogue);
    expect(page).toContain(
      "| No proxy. | Set one. | containerd 1.7, 2.1; works on containerd 1.4 | [no proxy](../scenarios/field/a.",
    );
    expect(page).toContain("https://github.com/acme/app/issues/7");
    expect(page.split("## Set-ups")[1]).not.toContain("no proxy");
  });

  test("is the same for another order, address, patch version and time", () => {
    const other = [
      ran("2.1", [refused("198.19.7.7"), step()], { containerd: "2.1.99", seconds: 80 }),
      ran("1.7", [refused("198.19.7.8"), step()]),
      ran("1.4"),
    ];
    expect(catalogueFiles(catalogueOf(other, versions))).toEqual(catalogueFiles(catalogueOf(cells, versions)));
  });

  test("is the same when one folder is drawn afresh and the others are kept, and drops a folder that is gone", () => {
    const inFolder = (folder, version, steps) => [
      ran("1.7", steps, { file: `${folder}/a.scenario.ts`, programs: [{ name: "podman", version, node: "node" }] }),
      ran("1.7", [step()], { file: `${folder}/b.scenario.ts` }),
    ];
    const steps = [failed("dns-failure", "lookup"), refused("198.18.0.1")];
    const [kept, fresh] = [
      [...inFolder("docker", "5.4.1", steps), ...inFolder("podman", "5.4.2", steps)],
      inFolder("incidents", "5.4.3", steps),
    ];
    const stale = [
      ...inFolder("incidents", "4.3.1", [failed("not-found", "404")]),
      ...inFolder("gone", "3.0.1", steps),
    ];
    const saved = catalogueOf([...kept, ...stale], versions);

    const joined = withSavedFolders(catalogueOf(fresh, versions), saved, ["docker", "podman"]);

    expect(catalogueFiles(joined)).toEqual(catalogueFiles(catalogueOf([...kept, ...fresh], versions)));
  });

  test("names the programs of the node that failed, for explain too", () => {
    const on = (node, name, version) => ({ node, name, version });
    const podman = (version) => ({
      file: "podman/a.scenario.ts",
      programs: [on("other", "containerd", "1.7.24"), on("node", "podman", version)],
    });
    const kubelet = {
      file: "kubernetes/a.scenario.ts",
      programs: [on("node", "containerd", "1.7.24"), on("node", "kubelet", "1.34.3")],
    };
    const steps = [refused("198.18.0.1")];
    const all = [
      ran("1.4", [failed("dns-failure", "lookup")], podman("3.0.1")),
      ran("1.7", steps, podman("5.4.2")),
      ran("2.1", steps, podman("5.8.6")),
      ran("any", steps, kubelet),
    ];
    const [page, json] = catalogueFiles(catalogueOf(all, versions));
    expect(page.text).toContain("| podman 5.4, 5.8; [`dns-failure`](#dns-failure) on podman 3.0 |");
    expect(page.text).toContain("| containerd 1.7 with kubelet 1.34 |");
    expect(JSON.parse(json.text).failures.at(-1).programs).toEqual({ podman: ["3.0"] });
  });

  test("tells two versions of one series apart", () => {
    const docker = (version) => ({ programs: [{ name: "docker", version, node: "node" }] });
    const steps = [refused("198.18.0.1")];
    const all = [
      ran("1.4", [step()], docker("20.10.5")),
      ran("1.7", steps, docker("20.10.24")),
      ran("2.1", steps, docker("28.5.2")),
    ];
    expect(cataloguePage(catalogueOf(all, versions))).toContain("| docker 20.10.24, 28.5; works on docker 20.10.5 |");
  });

  test("names the kinds for which it has no message", () => {
    const [absent] = /no message for them: .*/.exec(cataloguePage(catalogueOf(cells, versions)));
    expect(absent).toContain("`dial-timeout`");
    expect(absent).not.toContain("`connection-refused`");
  });

  test("points to the kind that another version gives", () => {
    const page = cataloguePage(catalogueOf([ran("1.4", [failed("dns-failure", "lookup")]), cells[1]], versions));
    expect(page).toContain("| containerd 1.7; [`dns-failure`](#dns-failure) on containerd 1.4 |");
  });

  test("lists a set-up that never fails, and keeps its words as text", () => {
    const odd = { cause: "*.a|b* <b>CORP\\svc</b> and `x|y`" };
    const working = versions.map((label) => ran(label, [step()], { about: odd }));
    const html = new MarkdownIt({ html: true }).render(cataloguePage(catalogueOf(working, versions)));
    expect(html).toContain(
      "<td>*.a|b* &lt;b&gt;CORP\\svc&lt;/b&gt; and <code>x|y</code></td>\n<td>every containerd</td>",
    );
  });
});

describe("a run", () => {
  const whole = versions.map((label) => ran(label));
  const withFirst = (fields) => [{ ...whole[0], ...fields }, ...whole.slice(1)];
  const select = (cells, options = {}) => cataloguedCells(results(cells), [{ ...name, about, ...options }], versions);

  test.each([
    [[], "was not run"],
    [whole.slice(1), "was not run on 1.4"],
    [withFirst({ verdict: "fail" }), "has the verdict fail on 1.4"],
    [withFirst({ verdict: "rig-error" }), "has the verdict rig-error"],
    [withFirst({ verdict: "skipped" }), "was skipped"],
    [withFirst({ steps: [failed("unknown", "?")] }), "of the kind `unknown`"],
    [withFirst({ about: { cause: "Older words." } }), "another `about`"],
  ])("is refused (%#)", (cells, problem) => expect(() => select(cells)).toThrow(problem));

  test("is refused if a field scenario has no about", () => {
    expect(() => select(whole, { about: undefined })).toThrow("has no `about`");
  });

  test.each(["docker", "podman", "kubernetes"])("is refused if a failure under %s/ has no about", (folder) => {
    const own = { ...name, file: `${folder}/a.scenario.ts` };
    const selecting = (steps) => () => cataloguedCells(results([cell({ ...own, steps })]), [own], versions);
    expect(selecting([refused("198.18.0.1")])).toThrow("has no `about`");
    expect(selecting([step()])()).toEqual([]);
  });

  test("may skip versions outside a scenario's range, and hold other cells", () => {
    const cells = withFirst({ verdict: "skipped" });
    expect(select([...cells, ran("mine"), cell()], { containerd: ">=1.7" })).toEqual(cells);
  });
});

test("a changed or missing file is stale, and one checked out with CRLF is not", () => {
  const root = mkdtempSync(join(tmpdir(), "catalogue-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFileSync(join(root, "same"), "new\r\n");
  writeFileSync(join(root, "changed"), "old\n");
  const files = ["same", "changed", "missing"].map((path) => ({ path, text: "new\n" }));
  expect(staleDiffs(root, files)).toEqual([expect.stringContaining("-old\n+new"), expect.stringContaining("missing")]);
});
