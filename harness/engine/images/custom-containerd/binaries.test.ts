import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../testing/scratch.js";
import { tarball } from "../testing/releases.js";
import { readBinaries } from "./binaries.js";
import { readTrial } from "./trial.js";

const arm64 = Buffer.from("7f454c460201010000000000000000000200b700", "hex");
const names = ["containerd", "containerd-shim-runc-v2", "ctr"];
const build = (prefix) => Object.fromEntries([...names, "containerd-stress"].map((name) => [prefix + name, arm64]));
const namesIn = async (path) => [...(await readBinaries(path, "arm64")).keys()].sort();

function file(contents) {
  const path = join(scratchFolder(), "build.tar.gz");
  writeFileSync(path, contents);
  return path;
}

test.each(["", "bin/"])("a folder may have its binaries in %j", async (prefix) => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "bin"));
  for (const [name, contents] of Object.entries(build(prefix))) writeFileSync(join(folder, name), contents);
  expect(await namesIn(folder)).toEqual(names);
});

test.each(["", "./bin/", "usr/local/bin/", "../"])(
  "a tarball may have them in %j, and is not unpacked",
  async (prefix) => {
    const path = file(await tarball({ "etc/default/containerd": "text", ...build(prefix) }));
    expect(await namesIn(path)).toEqual(names);
    expect(readdirSync(join(path, ".."))).toEqual(["build.tar.gz"]);
  },
);

test.each([
  [() => tarball({ containerd: arm64 }), /lacks ctr, containerd-shim-runc-v2/],
  [() => tarball({ ...build(""), containerd: "#!/bin/sh" }), /containerd in .* is not a Linux binary/],
  [() => tarball({ ...build("a/"), ...build("b/") }), /in both a\/ and b\//],
  [async () => (await tarball(build(""))).subarray(0, 60), /Cannot take containerd from .*end of file/],
  [async () => "text ".repeat(500), /Cannot take containerd from/],
  [() => tarball(build("")), /built for arm64, but the engine runs linux\/amd64/],
])("bad tarball %# is refused", async (contents, message) => {
  const refusal = { name: "UsageError", message: expect.stringMatching(message) };
  await expect(readBinaries(file(await contents()), "amd64")).rejects.toMatchObject(refusal);
});

const printed = (version) =>
  `containerd github.com/containerd/containerd/v2 ${version} abcdef\r\nsystemd 257 (257.9)\r\n`;

test.each([
  ["v2.2.0-beta.1-14-gabcdef.m", "2.2.0-beta.1-14-gabcdef.m"],
  ["2.1.0+unknown", "2.1.0+unknown"],
  ["1.6.20~ds1", "1.6.20"],
])("a build that reports %s is %s", (reported, containerd) => {
  expect(readTrial(printed(reported), "mine")).toEqual({ containerd, systemd: "257" });
});

test("a build that reports only a commit is refused", () => {
  expect(() => readTrial(printed("3abcdef"), "mine")).toThrow(/need a version number.*3abcdef/);
});
