import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";
import { expect, onTestFinished } from "vitest";
import { UsageError } from "../../../support/errors.js";
import type { Customer } from "../../customer.js";
import { readCustomer } from "../index.js";
import type { ReadLimits } from "../limits.js";

export type Files = Record<string, string | Buffer | { link: string }>;

export const proxy = "http://proxy.corp.test:3128";
export const dropInPath = "/etc/systemd/system/containerd.service.d/proxy.conf";
export const dropIn = `[Service]\nEnvironment="HTTPS_PROXY=${proxy}"\n`;
export const unit = "[Unit]\nDescription=containerd\n\n[Service]\nExecStart=/usr/bin/containerd\n";

export function folderOf(files: Files) {
  const folder = mkdtempSync(join(tmpdir(), "pullrig-read-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "object" && "link" in content) symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
  return folder;
}

export function tarOf(files: Files, ...more: Parameters<ReturnType<typeof pack>["entry"]>[0][]) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) {
    if (typeof content === "object" && "link" in content) tar.entry({ name, type: "symlink", linkname: content.link });
    else tar.entry({ name }, content);
  }
  for (const header of more) tar.entry(header);
  tar.finalize();
  return buffer(tar);
}

/** Gives each file as an argument of its own. */
export function readFiles(files: Files, limits?: Partial<ReadLimits>) {
  const folder = folderOf(files);
  return readCustomer(
    Object.keys(files).map((name) => join(folder, name)),
    limits,
  );
}

export function texts({ files }: Customer) {
  return Object.fromEntries(files.map(({ path, content }) => [path, content.toString()]));
}

export function roles({ files }: Customer) {
  return Object.fromEntries(files.map(({ path, role }) => [path, role]));
}

export async function refusal(intake: Promise<Customer>) {
  const error = await intake.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message as string;
}
