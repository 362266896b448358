import { createReadStream } from "node:fs";
import { open, realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Readable } from "node:stream";
import { UsageError } from "../../support/errors.js";
import { decodeText } from "../../formats/text.js";
import { headBytes, isMacMetadata, packingOf } from "../../support/unpack.js";
import { cloudInit } from "./forms/cloud-init.js";
import { inputFile, type InputFile } from "./forms/form.js";
import { installConfig } from "./forms/install-config.js";
import { jujuBundle } from "./forms/juju-bundle.js";
import { jujuModel } from "./forms/juju-model.js";
import { looseFile, runtimesKindOf } from "./forms/loose.js";
import { isMime, mimeParts } from "./forms/mime.js";
import { asPaste, readPaste } from "./forms/paste.js";
import { machineConfig } from "./forms/talos.js";
import type { Intake } from "./intake.js";
import { Budget, pastLimit } from "./limits.js";
import { clusterFile } from "./node/cluster.js";
import { isFact } from "./node/facts.js";
import { placeIn } from "./node/places.js";
import { isOtherRuntimes, mentionsPull } from "./node/summary.js";
import { archiveTree, type Archive } from "./tree/archive.js";
import { folderTree, readRegularFile } from "./tree/folder.js";
import { findRoot } from "./tree/root.js";
import type { Tree } from "./tree/tree.js";
import { isFence } from "../../formats/terminal.js";

const wrappers = [cloudInit, machineConfig, installConfig, jujuBundle, jujuModel];

/** Reads the file if it is a wrapper, such as cloud-init's user data, and returns whether it was. */
function readWrapper(file: InputFile, intake: Intake): boolean {
  const matching = wrappers.filter((form) => form.recognises(file));
  // One paste often holds both Juju's bundle and its model's config.
  const both = matching[0] === jujuBundle && matching[1] === jujuModel;
  for (const form of matching.slice(0, both ? 2 : 1)) form.read(file, intake);
  return matching.length > 0;
}

function readText(file: InputFile, intake: Intake): void {
  if (decodeText(file.content.subarray(0, headBytes)).includes("\0") && !looseFile.recognises(file))
    return void intake.unusable.push(`${file.label} (it is not text: if it should be, save it as UTF-8)`);
  // The files and commands in user data would pass for a paste.
  const paste = cloudInit.recognises(file) ? undefined : asPaste(file);
  if (paste?.namesNodeFile) return readPaste(paste, readWrapper(paste.rest, intake), intake);
  if (intake.isLog(file.label) && !paste) return;
  if (isOtherRuntimes(file) && paste && file.lines.some(isFence)) return readPaste(paste, false, intake);
  if (isOtherRuntimes(file))
    return runtimesKindOf(file) ? looseFile.read(file, intake) : void intake.unusable.push(file.label);
  if (readWrapper(file, intake)) return;
  if (clusterFile.recognises(file) && !(paste && looseFile.recognises(file))) return clusterFile.read(file, intake);
  if (paste) readPaste(paste, false, intake);
  else if (looseFile.recognises(file)) looseFile.read(file, intake);
  else if (mentionsPull(file.content)) intake.unusable.push(file.label);
  else intake.note("ignored", `${file.label}: not a kind of file that pullrig reads`);
}

/** Reads one path of the command line, with all that is packed inside it, on one budget. */
class InputReader {
  private readonly budget: Budget;
  private innerArchives = 0;

  constructor(private readonly intake: Intake) {
    this.budget = new Budget(intake.limits);
  }

  async path(path: string): Promise<void> {
    const status = await stat(path);
    if (status.isDirectory()) return this.tree(await folderTree(path, this.budget), resolve(path));
    if (!status.isFile()) throw new UsageError(`${path}: it is a device, a pipe or a socket. Save it to a file first.`);

    const handle = await open(path);
    const { buffer: head } = await handle.read(Buffer.alloc(headBytes)).finally(() => handle.close());
    if (!packingOf(head))
      return this.file(inputFile(path, resolve(path), await readRegularFile(await realpath(path), path, this.budget)));
    const stream = (): Readable => createReadStream(path, { highWaterMark: 2 ** 18 });
    return this.archive({ label: path, bytes: status.size, open: stream }, resolve(path));
  }

  private async archive(archive: Archive, path: string): Promise<void> {
    const likelyWanted = (name: string): boolean => isFact(name) || placeIn(`/${name}`) !== undefined;
    return this.tree(await archiveTree(archive, this.budget, likelyWanted), dirname(path));
  }

  private async tree(tree: Tree, folder: string): Promise<void> {
    const { intake } = this;
    for (const note of tree.skipped) intake.note("ignored", note);
    const root = findRoot(tree, intake.limits);
    if (root) return void intake.roots.push(root);
    const names: string[] = [];
    for (const [name, entry] of tree.entries) {
      if (entry.kind !== "file") intake.note("ignored", `${tree.sourceOf(name)}: a link or a special file`);
      else if (!isMacMetadata(name)) names.push(name);
    }
    const contents = await tree.read(names);
    for (const name of names.sort()) {
      const file = inputFile(tree.sourceOf(name), resolve(folder, name), contents.get(name)!);
      await intake.attempt(file.label, () => this.file(file));
    }
  }

  private async file(file: InputFile): Promise<void> {
    const { label, path, content } = file;
    const { innerArchives } = this.intake.limits;
    const isPacked = packingOf(content) !== undefined;
    if (!isPacked && !isMime(file)) return readText(file, this.intake);
    if (/\.(docx|xlsx|pptx|od[tsp])$/i.test(path)) return void this.intake.unusable.push(`${label} (save it as text)`);
    if (++this.innerArchives > innerArchives) throw pastLimit(label, `the input has over ${innerArchives} archives`);
    if (isPacked) return this.archive({ label, bytes: content.length, open: () => Readable.from([content]) }, path);
    for (const part of await mimeParts(file, this.intake)) await this.intake.attempt(part.label, () => this.file(part));
  }
}

export function readInput(path: string, intake: Intake): Promise<void> {
  return new InputReader(intake).path(path);
}
