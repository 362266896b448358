import { spawnSync } from "node:child_process";
import { hasProgram } from "../engine/private/programs.js";
import { canInstall } from "./needs.js";

/** Whether this user can run mmdebstrap. Anyone but root needs a user namespace with subordinate ids for it. */
export function canBootstrap(): boolean {
  if (!hasProgram("mmdebstrap")) return false;
  return process.getuid?.() === 0 || spawnSync("mmdebstrap", ["--unshare-helper", "true"]).status === 0;
}

/** PULLRIG_BASE for pullrig's own tests. They do without a container registry wherever they can. */
export function testBase(): string {
  return process.env.PULLRIG_BASE?.trim() || (canInstall() || canBootstrap() ? "bootstrap" : "debian:{suite}-slim");
}
