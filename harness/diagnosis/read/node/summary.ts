// Accounts for every file of the input: used, of no use to pullrig though it may matter, or left alone.
import { isMacMetadata } from "../../../support/unpack.js";
import { harmlessInStorage } from "../../runtimes/podman/harmless.js";
import type { RuntimeService } from "../../customer.js";
import { placesOf } from "../../runtimes/index.js";
import { tomlSettings } from "../../file-settings.js";
import { swapped } from "../../layouts.js";
import { isBackup } from "../../match/written.js";
import { hasKey, type InputFile } from "../forms/form.js";
import type { Intake } from "../intake.js";
import { LimitError } from "../limits.js";
import { skim } from "../text.js";
import type { Root } from "../tree/root.js";
import { placeIn } from "./places.js";
import { runtimesFolder } from "../../places.js";
import { asStray } from "./strays.js";

const listed = 10;
/** Of more unused files than this, as in a sosreport, only those near a runtime's folders are opened. */
const mostOpened = 200;

const otherRuntimesName =
  /(^|\/)(daemon\.json|registries\.(ya?ml|conf)|(crio|containers)\.conf)( \(\d+\))?(\.txt)?$|(^|\/)(crio|registries|containers)\.conf\.d\/|(^|\/)etc\/(docker|crio|containers|rancher)\/|\.docker\/config\.json$/;
/** They lie among a runtime's files or name a proxy, and no pull depends on them. */
const harmlessName =
  /(^|\/)etc\/(containers\/(registries\.d\/|networks\/|oci\/|(mounts|toolbox)\.conf$|seccomp\.json$)|docker\/key\.json$|rancher\/(node\/|\w+\/(k3s|rke2|rke2-pss)\.yaml$)|(apt|dnf|yum\.repos\.d)\/|yum\.conf$|ssh\/|ssl\/certs\/ca-certificates\.crt$)|\/(mozilla|kube\w+\/pki|server\/tls)\/|\/agent\/[^/]*$|\/netavark-[\w-]+\.service$/;
const archiveName = /^[^/]*\.(tar|tgz|zip|gz|xz)$/;

/** Whether a file belongs to Docker, CRI-O, podman or k3s, some of whose keys look like those of our own kinds. */
export function isOtherRuntimes(file: InputFile): boolean {
  if (/\.(crt|pem|toml)$/.test(file.path)) return false;
  return otherRuntimesName.test(file.path) || hasKey(file, "proxies|registry-mirrors|insecure-registries");
}

export function mentionsPull(content: Buffer): boolean {
  return skim(content).some(
    (line) =>
      !/^[#;]/.test(line) &&
      /prox(y|ies)|registr(y|ies)|mirror|sandbox.image|skip.verify|^\[host\b|^configs:/i.test(line),
  );
}

function isHarmless(path: string, content?: Buffer): boolean {
  if (!content || !path.endsWith("containers/storage.conf")) return harmlessName.test(path);
  return harmlessInStorage.judge(tomlSettings({ path, content })).every((setting) => setting.isHarmless);
}

async function openLikely({ tree }: Root, names: string[]): Promise<Map<string, Buffer>> {
  const files = names.filter((name) => tree.entries.get(name)?.kind === "file");
  const nearby = files.filter((name) => runtimesFolder.test(name) && !/(^|\/)(sos_\w+|proc|sys|var\/log)\//.test(name));
  try {
    return await tree.read(files.length <= mostOpened ? files : nearby.slice(0, mostOpened));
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

/** For a file that was not taken: whether it is in a known place, or in a folder from which this runtime reads nothing. */
function isAnotherRuntimes(path: string, runtime: RuntimeService): boolean {
  const folder = /\/(containerd|containers|docker|crio|rancher)\//.exec(path)?.[0];
  const isOwnFolder = !folder || placesOf(runtime).usual.some(({ pattern }) => pattern.includes(folder));
  return !isOwnFolder || placeIn(path)?.path === path;
}

/** Adds the root's strays to the node's files, and returns the sources of those that may affect the pull. */
async function takeUnused(root: Root, intake: Intake): Promise<string[]> {
  const { tree, accounted, prefix } = root;
  const unused = [...tree.entries.keys()].filter(
    (name) => !accounted.has(name) && !isMacMetadata(name) && !intake.isLog(tree.sourceOf(name)),
  );
  const contents = await openLikely(root, unused);
  const [others, strays]: [string[], string[]] = [[], []];
  for (const name of unused.sort()) {
    const [source, content] = [tree.sourceOf(name), contents.get(name)];
    const path = root.pathOf(name);
    const isOfNoUse = isHarmless(name, content);
    const stray = content && !isOfNoUse && name.startsWith(prefix) ? asStray(path, { content, source }) : undefined;
    const isCredential = stray?.holds === "certificate" || stray?.holds === "key";
    const isAboutPulls =
      otherRuntimesName.test(name) || (isCredential ? runtimesFolder.test(name) : content && mentionsPull(content));
    const isOthers = (): boolean => name.endsWith(path.slice(1)) && isAnotherRuntimes(path, intake.customer.runtime);
    const mayAffectPull = Boolean(isAboutPulls) && !isOfNoUse && !isOthers() && !isBackup(name);
    const isKept = stray && !intake.fileAt(path) && (isAboutPulls || isCredential || runtimesFolder.test(name));
    if (isKept) intake.add({ ...stray, mayAffectPull });

    if (archiveName.test(name)) intake.unusable.push(`${source} (it lies beside a node's files: give it by itself)`);
    else if (!mayAffectPull) others.push(name);
    else (isKept ? strays : intake.unusable).push(source.endsWith(name) ? source : `${source} (/${name})`);
  }
  for (const note of summedUp(root, others)) intake.note("ignored", note);
  return strays;
}

export function noteUsedAndIgnored(intake: Intake): void {
  const { files, ignored, runtime } = intake.customer;
  for (const { path, source } of files) intake.note("used", `${swapped(path, runtime)}, from ${source}`);
  const notes = [...new Set(ignored.splice(0))];
  ignored.push(...notes.slice(0, 2 * listed));
  if (notes.length > 2 * listed) ignored.push(`${notes.length - 2 * listed} more like these`);
}

export async function takeStrays(intake: Intake): Promise<void> {
  const { unusable, roots, customer } = intake;
  const strays: string[] = [];
  for (const root of roots) strays.push(...(await takeUnused(root, intake)));
  for (const source of strays)
    intake.note("ignored", `${source}: it is in no place that ${customer.runtime.name} is known to read`);
  for (const what of unusable) intake.note("ignored", `${what}: it may affect the pull, but pullrig cannot use it`);
  if (unusable.length === 0) return;
  const more = unusable.length > 3 ? `, and ${unusable.length - 3} more` : "";
  intake.note(
    "assumptions",
    `The node is rebuilt without what pullrig cannot use: ${unusable.slice(0, 3).join(", ")}${more}.`,
  );
}
