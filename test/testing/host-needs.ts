import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { describe, test } from "vitest";
import { hasProgram } from "../../harness/engine/private/programs.js";
import { findBrowser } from "../../harness/host/browser.js";
import { canBootstrap } from "../../scripts/test-base.js";

const need = (what, isMet) => ({ what, isMet });
const versionOf = (program) => spawnSync(program, ["--version"], { encoding: "utf8" }).stdout ?? "";
const isLinux = () => process.platform === "linux";
const isRoot = () => isLinux() && process.getuid() === 0;

/** What some tests need of the host, beyond Node and an engine. */
export const needs = {
  linux: need("Linux", isLinux),
  root: need("root on Linux", isRoot),
  ownEngine: need("root and dockerd, to start an engine", () => isRoot() && hasProgram("dockerd")),
  noDefaultEngine: need("a host with no engine on the default socket", () => !existsSync("/var/run/docker.sock")),
  bootstrap: need("mmdebstrap, with root or subordinate ids", canBootstrap),
  browser: need("Chrome or Chromium", findBrowser),
  gnuPatch: need("GNU patch", () => versionOf("patch").includes("GNU")),
  script: need("util-linux's script", () => versionOf("script").includes("util-linux")),
  program: (name) => need(name, () => hasProgram(name)),
  /** A build there reaches this host's loopback address. */
  async localEngine({ docker }) {
    const { Name, SecurityOptions } = await docker.info();
    return need("an engine in this host's network", () => Name === hostname() && !/rootless/.test(SecurityOptions));
  },
};

/** Skips the test, and says why, if the host lacks one of these. With PULLRIG_SKIP_NO_TEST set, the test fails. */
export function skipWithout({ skip }, ...wanted) {
  const lacking = wanted.filter(({ isMet }) => !isMet()).map(({ what }) => what);
  if (lacking.length === 0) return;
  const reason = `needs ${lacking.join("; ")}`;
  if (process.env.PULLRIG_SKIP_NO_TEST) throw new Error(`This test ${reason}, and PULLRIG_SKIP_NO_TEST is set.`);
  // vitest's default reporter leaves out the note of a skip.
  console.log(`Skipped: it ${reason}.`);
  skip(reason);
}

/** A suite whose hooks need these too. Without them, one skipped test stands for it. */
export function describeWith(wanted, name, suite) {
  if (wanted.every(({ isMet }) => isMet())) describe(name, suite);
  else test(name, (context) => skipWithout(context, ...wanted));
}
