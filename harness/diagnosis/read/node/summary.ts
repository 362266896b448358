// Accounts for every file of the input: used, of no use to pullrig though it may matter, or left alone.
import { resolve } from "node:path";
import { isMacMetadata } from "../../../support/unpack.js";
import { harmlessInStorage } from "../../runtimes/podman/harmless.js";
import { tomlSettings } from "../../file-settings.js";
import { hasKey, type InputFile } from "../forms/form.js";
import type { Intake } from "../intake.js";
import { LimitError } from "../limits.js";
import { skim } from "../text.js";
import type { Root } from "../tree/root.js";
import { placeIn } from "./places.js";

const listed = 10;
/** Of more unused files than this, as in a sosreport, only the names are looked at. */
const mostOpened = 200;

const otherRuntimesName =
  /(^|\/)(daemon\.json|registries\.(ya?ml|conf)|(crio|containers)\.conf)( \(\d+\))?(\.txt)?$|(^|\/)(crio|registries|containers)\.conf\.d\/|(^|\/)etc\/(docker|crio|containers|rancher)\/|\.docker\/config\.json$/;
/** They lie among a runtime's files or name a proxy, and no pull depends on them. */
const harmlessName =
  /(^|\/)etc\/(containers\/(registries\.d\/|networks\/|oci\/|(mounts|toolbox)\.conf$|seccomp\.json$)|docker\/key\.json$|rancher\/(node\/|\w+\/(k3s|rke2|rke2-pss)\.yaml$)|(apt|dnf|yum\.repos\.d)\/|yum\.conf$)/;
const archiveName = /^[^/]*\.(tar|tgz|zip|gz|xz)$/;

/** Whether a file belongs to Docker, CRI-O, podman or k3s, some of whose keys look like those of our own kinds. */
export function isOtherRuntimes(file: InputFile): boolean {
  if (/\.(crt|pem|toml)$/.test(file.path)) return false;
  return otherRuntimesName.test(file.path) || hasKey(file, "proxies|registry-mirrors|insecure-registries");
}

export function mentionsPull(content: Buffer): boolean {
  return skim(content).some(
    (line) => !/^[#;]/.test(line) && /prox(y|ies)|registr(y|ies)|mirror|sandbox.image/i.test(line),
  );
}

function isHarmless(path: string, content?: Buffer): boolean {
  if (!content || !path.endsWith("containers/storage.conf")) return harmlessName.test(path);
  return harmlessInStorage.judge(tomlSettings({ path, content })).every((setting) => setting.isHarmless);
}

async function openIfFew({ tree }: Root, names: string[]): Promise<Map<string, Buffer>> {
  const files = names.filter((name) => tree.entries.get(name)?.kind === "file");
  try {
    return await tree.read(names.length <= mostOpened ? files : []);
  } catch (error) {
    // Nothing is built from these files, so one that is too large or closed stops nothing.
    if (error instanceof LimitError || (error as NodeJS.ErrnoException).syscall) return new Map();
    throw error;
  }
}

function summedUp(root: Root, names: string[]): string[] {
  if (names.length <= listed) return names.map((name) => `${root.tree.sourceOf(name)}: not a file that pullrig uses`);
  const counts = new Map<string, number>();
  for (const name of names) {
    const folder = /^[^/]*\//.exec(name.replace(root.prefix, ""))?.[0] ?? "the top folder";
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const largest = [...counts].sort(([, a], [, b]) => b - a).slice(0, 5);
  const where = largest.map(([folder, count]) => `${count} in ${folder}`).join(", ");
  return [`${root.tree.label}: ${names.length} files that pullrig does not use, such as ${where}`];
}

async function noteUnusedIn(root: Root, intake: Intake): Promise<void> {
  const unused = [...root.tree.entries.keys()].filter((name) => !root.accounted.has(name) && !isMacMetadata(name));
  const contents = await openIfFew(root, unused);
  const others: string[] = [];
  for (const name of unused.sort()) {
    const source = root.tree.sourceOf(name);
    const content = contents.get(name);
    if (archiveName.test(name)) intake.unusable.push(`${source} (it lies beside a node's files: give it by itself)`);
    // It is in the place of another runtime than the one that pulls.
    else if (placeIn(`/${name}`) || isHarmless(name, content)) others.push(name);
    else if (!otherRuntimesName.test(name) && !(content && mentionsPull(content))) others.push(name);
    else intake.unusable.push(source.endsWith(name) ? source : `${source} (/${name})`);
  }
  for (const note of summedUp(root, others)) intake.note("ignored", note);
}

export function noteUsedAndIgnored(intake: Intake): void {
  const { files, ignored } = intake.customer;
  for (const { path, source } of files) intake.note("used", `${path}, from ${source}`);
  const notes = [...new Set(ignored.splice(0))];
  ignored.push(...notes.slice(0, 2 * listed));
  if (notes.length > 2 * listed) ignored.push(`${notes.length - 2 * listed} more like these`);
}

export async function noteUnused(intake: Intake, logPath?: string): Promise<void> {
  for (const root of intake.roots) await noteUnusedIn(root, intake);
  const { unusable } = intake;
  const logAt = logPath === undefined ? -1 : unusable.findIndex((what) => resolve(what) === resolve(logPath));
  if (logAt >= 0) unusable.splice(logAt, 1);
  for (const what of unusable.slice(0, 2 * listed))
    intake.note("ignored", `${what}: it may affect the pull, but pullrig cannot use it`);
  if (unusable.length === 0) return;
  const more = unusable.length > 3 ? `, and ${unusable.length - 3} more` : "";
  intake.note(
    "assumptions",
    `The node is rebuilt without what pullrig cannot use: ${unusable.slice(0, 3).join(", ")}${more}.`,
  );
}
