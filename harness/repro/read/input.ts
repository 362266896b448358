import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { UsageError } from "../../errors.js";
import { cloudInit } from "./forms/cloud-init.js";
import type { Form, InputFile } from "./forms/form.js";
import { installConfig } from "./forms/install-config.js";
import { jujuBundle } from "./forms/juju-bundle.js";
import { jujuModel } from "./forms/juju-model.js";
import { looseFile } from "./forms/loose.js";
import { paste } from "./forms/paste.js";
import { Budget } from "./limits.js";
import { isFact, readFacts } from "./node/facts.js";
import { placeIn } from "./node/places.js";
import type { Intake } from "./intake.js";
import { skim } from "./text.js";
import { archiveTree } from "./tree/archive.js";
import { folderTree, readRegularFile } from "./tree/folder.js";
import { findRoot } from "./tree/root.js";
import type { Tree } from "./tree/tree.js";
import { packingOf } from "./tree/unpack.js";

/** A wrapper comes before whatever it can hold. */
const forms: Form[] = [cloudInit, installConfig, jujuBundle, jujuModel, paste, looseFile];

function readForms(file: Omit<InputFile, "lines">, intake: Intake): void {
  const input = { ...file, lines: skim(file.content) };
  const matching = forms.filter((form) => form.recognises(input));
  // One paste often holds both of Juju's.
  const both = matching[0] === jujuBundle && matching[1] === jujuModel;
  for (const form of matching.slice(0, both ? 2 : 1)) form.read(input, intake);
  if (matching.length === 0) intake.note("ignored", `${file.label}: not a kind of file that bears on a pull`);
}

async function readTree(tree: Tree, path: string, intake: Intake): Promise<void> {
  for (const note of tree.skipped) intake.note("ignored", note);
  const root = findRoot(tree, intake.limits);
  if (root) {
    intake.roots.push(root);
    return readFacts(root, intake);
  }
  const names: string[] = [];
  for (const [name, entry] of tree.entries) {
    if (entry.kind === "file") names.push(name);
    else intake.note("ignored", `${tree.sourceOf(name)}: a link or a special file`);
  }
  const contents = await tree.read(names);
  for (const name of names.sort()) {
    const file = { label: tree.sourceOf(name), path: resolve(path, name), content: contents.get(name)! };
    await intake.attempt(file.label, () => readForms(file, intake));
  }
}

/** Reads one path of the command line. */
export async function readInput(path: string, intake: Intake): Promise<void> {
  const { limits } = intake;
  const status = await stat(path);
  if (status.isDirectory()) return readTree(await folderTree(path, limits), path, intake);
  if (!status.isFile()) throw new UsageError(`${path}: it is a device, a pipe or a socket. Save it to a file first.`);

  const packing = await packingOf(path);
  if (packing) {
    const likelyWanted = (name: string): boolean => isFact(name) || placeIn(`/${name}`) !== undefined;
    return readTree(await archiveTree({ path, packing, bytes: status.size }, limits, likelyWanted), path, intake);
  }
  const content = await readRegularFile(await realpath(path), path, new Budget(limits));
  readForms({ label: path, path: resolve(path), content }, intake);
}
