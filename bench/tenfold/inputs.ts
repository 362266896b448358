// Inputs of any size, in which no two pieces are alike.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Results } from "../../harness/evidence/results.js";
import { packagePath } from "../../harness/support/paths.js";

/** Contents by their paths. */
export type Files = Record<string, string | Buffer>;

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const filesOf = (count: number, make: (index: number) => Files): Files =>
  Object.fromEntries(times(count, make).flatMap((files) => Object.entries(files)));

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Packs the files in a scratch folder within `folder`. */
export function tarball(folder: string, files: Files, compression = "--gzip"): Buffer {
  const top = join(folder, `packed${Object.keys(files).length}`);
  writeFiles(top, files);
  return execFileSync("tar", [compression, "-cf", "-", "-C", top, "."], { maxBuffer: Infinity });
}

/** As `docker save` writes it, with one layer. */
export function savedImage(folder: string, tag: string, files: Files): Buffer {
  const layer = tarball(folder, files, "--no-auto-compress");
  const rootfs = { type: "layers", diff_ids: [`sha256:${createHash("sha256").update(layer).digest("hex")}`] };
  return tarball(folder, {
    "layer.tar": layer,
    "config.json": JSON.stringify({ os: "linux", rootfs }),
    "manifest.json": JSON.stringify([{ Config: "config.json", RepoTags: [tag], Layers: ["layer.tar"] }]),
  });
}

export const image = "quay.io/acme/app:1";

const failure = (reference: string, cause: string): string =>
  `level=error msg="PullImage \\"${reference}\\" failed" error="failed to pull and unpack image \\"${reference}\\": ${cause}"`;

const refused =
  "failed to resolve reference: failed to do request: dial tcp 203.0.113.7:443: connect: connection refused";

/** Every twentieth line is a failed pull of another image. */
export function journal(lines: number): string {
  const line = (index: number): string => {
    const time = new Date(Date.UTC(2026, 0, 2, 0, 0, index)).toISOString();
    const message =
      index % 20 === 0
        ? failure(`registry${index % 7}.corp.test/team/app${index}:1`, refused)
        : `level=info msg="StartContainer for \\"${createHash("sha256").update(time).digest("hex")}\\" returns successfully"`;
    return `Jan 02 ${time.slice(11, 19)} node containerd[61]: time="${time}" ${message}\n`;
  };
  return times(lines, line).join("");
}

const dropIns = "etc/systemd/system/containerd.service.d";

/** Its proxy is set in curly quotes, which systemd ignores. */
export const brokenNode: Files = {
  ".pullrig/versions": "containerd github.com/containerd/containerd 1.7.24\nsystemd 257\n",
  "etc/containerd/config.toml":
    'version = 2\n[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/etc/containerd/certs.d"\n',
  [`${dropIns}/proxy.conf`]: "[Service]\nEnvironment=“HTTPS_PROXY=http://proxy.corp.test:3128”\n",
};

/** The broken node, with this many more drop-ins and as many hosts in certs.d. */
export const crowdedNode = (count: number): Files => ({
  ...brokenNode,
  ...filesOf(count, (index) => ({
    [`${dropIns}/${index}.conf`]: `[Service]\n# Ticket ${index}.\nEnvironment=NO_PROXY=host${index}.corp.test\n`,
    [`etc/containerd/certs.d/team${index}.corp.test/hosts.toml`]: `[host."https://mirror${index}.corp.test"]\ncapabilities = ["pull", "resolve"]\n`,
  })),
});

export const unrelatedFiles = (count: number): Files =>
  filesOf(count, (index) => ({ [`usr/share/doc/package${index % 400}/notes${index}.txt`]: `Note ${index}.\n` }));

/** Results of as many runs as it takes, with ten cells each, made from those of a real run. */
export function resultFiles(cells: number): Files {
  const real = JSON.parse(readFileSync(packagePath("test/release/results.json"), "utf8")) as Results;
  const passed = real.cells.find(({ verdict }) => verdict === "pass");
  return filesOf(cells / 10, (run) => {
    const own = times(10, (index) => ({ ...passed, file: `${run}.scenario.ts`, scenario: `pull ${run}.${index}` }));
    return { [`runs/${run}/results.json`]: JSON.stringify({ ...real, cells: own }) };
  });
}

/** Each scenario has this body, in which `size` is the given number. */
export function scenarioFile(body: string, size: number, scenarios = 1): string {
  const defined = times(scenarios, (index) => `scenario("pull ${index}", async ({ lab }) => {\n${body}\n});\n`);
  return `import { expect, scenario } from "pullrig";\nconst size: number = ${size};\n${defined.join("")}`;
}
