import { spawnSync } from "node:child_process";
import { hasProgram } from "../harness/engine/private/programs.js";
import { hasApt } from "../harness/host/needs.js";

/** Whether setup can install what is missing. */
export function canInstall(): boolean {
  return hasApt() && process.getuid?.() === 0;
}

/** Whether this user can run mmdebstrap. Anyone but root needs a user namespace with subordinate ids for it. */
export function canBootstrap(): boolean {
  if (!hasProgram("mmdebstrap")) return false;
  return process.getuid?.() === 0 || spawnSync("mmdebstrap", ["--unshare-helper", "true"]).status === 0;
}

/** PULLRIG_BASE for pullrig's own tests. They do without a container registry wherever they can. */
export function testBase(): string {
  return process.env.PULLRIG_BASE?.trim() || (canInstall() || canBootstrap() ? "bootstrap" : "debian:{suite}-slim");
}
