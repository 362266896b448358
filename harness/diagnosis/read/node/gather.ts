import { posix } from "node:path";
import type { FileRole, NodeFile } from "../../customer.js";
import { placeLooseFile } from "../forms/loose.js";
import { pastLimit } from "../limits.js";
import { onePlace, type Intake } from "../intake.js";
import { setsProxy } from "../text.js";
import type { Root } from "../tree/root.js";
import { matchesWildcard } from "../../../formats/wildcard.js";
import { placesOf, runtimeOf } from "../../runtimes/index.js";
import type { Place, Reference } from "../../places.js";
import { roleAt } from "./places.js";
import { referencesOf } from "./references.js";
import { withoutKeys } from "./strays.js";
import { noteUsedAndIgnored } from "./summary.js";

/** Each round can take another pass through an archive. */
const deepestReference = 8;
/** Roles that give way once the runtime's own files name the path. */
const looseRoles: FileRole[] = ["login-environment", "other-unit", "profile"];

function add(file: NodeFile, intake: Intake): void {
  intake.add(file.role === "certificate" ? { ...file, content: withoutKeys(file.content) } : file);
}

/** Takes the files that match, and returns the places that had one. */
async function take(root: Root, places: Place[], intake: Intake): Promise<Set<Place>> {
  const wanted = new Map<string, Place>();
  const found = new Set<Place>();
  for (const place of places) {
    const merged = onePlace(place.pattern);
    for (const pattern of new Set([merged, merged.replace(/^\/usr\/lib\//, "/lib/")])) {
      for (const path of root.glob(pattern)) {
        found.add(place);
        if (!wanted.has(path) && !/\.(wants|requires)\/|\/\._/.test(path)) wanted.set(path, place);
      }
    }
  }
  const files = await root.read([...wanted.keys()]);
  const changed = new Set([...root.changed].map(onePlace));
  for (const [path, { role, ifProxy }] of wanted) {
    const file = files.get(path);
    if (ifProxy && !(file && setsProxy(file.content))) continue;
    root.account(path);
    const linkTarget = root.linkTarget(path);
    const marks = {
      ...(linkTarget && { linkTarget }),
      ...(changed.has(onePlace(path)) && { changedSinceStart: true }),
    };
    if (file) add({ path, role, ...file, ...marks }, intake);
    else intake.note("ignored", `${root.sourceOf(path)}: a special file, or a link to something outside the input`);
    const taken = intake.fileAt(path);
    if (taken && role === "environment-file" && looseRoles.includes(taken.role)) taken.role = role;
  }
  return found;
}

/** Gives the reference a loose file of its name, or else the only one of its kind. */
function takeLoose({ pattern, role, neededBy }: Reference, byName: boolean, intake: Intake): boolean {
  const { dir, base } = posix.parse(pattern);
  if (!neededBy || dir.includes("*")) return false;
  const ofKind = intake.loose.filter((file) => file.kind === role);
  const files = byName
    ? ofKind.filter(({ name }) => matchesWildcard(base, name))
    : ofKind.filter(({ known }) => !known && ofKind.length === 1 && !base.includes("*"));
  for (const file of files) {
    const path = byName ? posix.join(dir, file.name) : pattern;
    intake.loose.splice(intake.loose.indexOf(file), 1);
    intake.note("assumptions", `${file.source} is assumed to be ${path}, which ${neededBy} names.`);
    add({ path, role, content: file.content, source: file.source }, intake);
  }
  return files.length > 0;
}

/** Follows the references of files that are not in `followed` yet, and returns those that lead nowhere. */
async function follow(followed: Set<NodeFile>, intake: Intake): Promise<Reference[]> {
  const missing: Reference[] = [];
  for (let depth = 0; ; depth++) {
    const fresh = intake.customer.files.filter((file) => !followed.has(file));
    for (const file of fresh) followed.add(file);
    const references = referencesOf(fresh, intake.customer);
    if (references.length === 0) return missing;
    if (depth === deepestReference || references.length > intake.limits.readFiles) {
      const what = `files name other files ${deepestReference} deep, or ${intake.limits.readFiles} in all`;
      throw pastLimit(fresh[0]!.source, what);
    }
    const found: Set<Place>[] = [];
    for (const root of intake.roots) found.push(await take(root, references, intake));
    for (const reference of references) {
      if (!found.some((places) => places.has(reference)) && !takeLoose(reference, true, intake))
        missing.push(reference);
    }
  }
}

/** Picks the node's files out of all inputs: those in usual places, and then those that they name. */
export async function gatherFiles(intake: Intake): Promise<void> {
  // The files so far were added before the runtime was named, so their roles may change.
  for (const file of intake.customer.files) file.role = roleAt(file.path, intake.customer.runtime) ?? file.role;
  for (const root of intake.roots) {
    await intake.attempt(
      root.tree.label,
      async () => void (await take(root, placesOf(intake.customer.runtime).usual, intake)),
    );
  }
  const followed = new Set<NodeFile>();
  let missing = await follow(followed, intake);
  // A loose file waits for its turn, since one of an earlier kind may say where it belongs.
  for (const kind of ["unit", ...runtimeOf(intake.customer).configRoles, undefined]) {
    missing = missing.filter((reference) => !intake.fileAt(reference.pattern) && !takeLoose(reference, false, intake));
    for (;;) {
      const waiting = intake.loose.filter((file) => kind === undefined || file.kind === kind);
      const next = waiting.find(({ known }) => known) ?? waiting[0];
      if (!next) break;
      intake.loose.splice(intake.loose.indexOf(next), 1);
      for (const file of placeLooseFile(next, intake)) add(file, intake);
      missing.push(...(await follow(followed, intake)));
    }
  }
  for (const [pattern, neededBy] of new Map(missing.map(({ pattern, neededBy }) => [pattern, neededBy]))) {
    if (!neededBy || pattern.includes("*") || intake.fileAt(pattern)) continue;
    intake.note("assumptions", `${neededBy} names ${pattern}, which the input lacks. It is assumed not to exist.`);
  }
  noteUsedAndIgnored(intake);
}
