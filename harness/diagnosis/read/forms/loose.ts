// One of the node's own files, sent without its path.
import { posix } from "node:path";
import { UsageError } from "../../../support/errors.js";
import type { FileRole, NodeFile, RuntimeService } from "../../customer.js";
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import { placeIn, roleAt } from "../node/places.js";
import { asStray } from "../node/strays.js";
import type { Intake, LooseFile } from "../intake.js";
import * as containerd from "../../runtimes/containerd/loose-files.js";
import { swapped } from "../../layouts.js";
import type { LooseKind } from "../../loose-kind.js";
import type { Form, InputFile } from "./form.js";
import { headingPath } from "../paste/line-kinds.js";
import { runtimeModels, runtimeOf } from "../../runtimes/index.js";

const unitSigns: [FileRole, RegExp][] = [
  ["manager-config", /^(\[Manager\]|DefaultEnvironment\s*=)/],
  ["unit", /^(\[(Service|Unit)\]|(Environment(File)?|ExecStart)\s*=)/i],
];
const otherSigns: [FileRole, RegExp][] = [
  ["certificate", /^-----BEGIN CERTIFICATE-----/],
  ["environment-file", /^(export\s+)?["“]?\w{0,40}(https?|all|no)_proxy\s*=/i],
  ["etc-hosts", /^(127\.0\.[01]\.1|::1)\s+[a-z]/i],
];

const pathsByName: [RegExp, string][] = [
  [/^environment$/, "/etc"],
  [/^hosts$/, "/etc"],
  [/\.service$/, "/etc/systemd/system"],
];

const runtimesKinds = runtimeModels.flatMap(({ looseKinds = [] }) => looseKinds);

function hasLine({ lines }: InputFile, sign?: RegExp): boolean {
  return lines.some((line) => sign?.test(line));
}

function roleBy(signs: [FileRole, RegExp][], file: InputFile): FileRole | undefined {
  return signs.find(([, sign]) => hasLine(file, sign))?.[0];
}

function kindByName(file: InputFile): LooseKind | undefined {
  const hasLinesOf = ({ role, sign }: LooseKind): boolean => hasLine(file, sign) || roleBy(otherSigns, file) === role;
  return runtimesKinds.find(
    (kind) => kind.name?.test(nameOf(file)) || (kind.likelyName?.test(nameOf(file)) && hasLinesOf(kind)),
  );
}

/** The kind of a file that a runtime declares as its own. */
export function runtimesKindOf(file: InputFile): LooseKind | undefined {
  if (roleBy(unitSigns, file)) return undefined;
  return kindByName(file) ?? runtimesKinds.find(({ sign }) => hasLine(file, sign));
}

function roleByContent(file: InputFile): FileRole | undefined {
  return roleBy(unitSigns, file) ?? runtimesKindOf(file)?.role ?? roleBy(otherSigns, file);
}

/** The file's name, without the `.txt` or ` (1)` that a mail program or a browser adds. */
function nameOf({ path }: InputFile): string {
  return posix
    .basename(path)
    .replace(/\.txt$/i, "")
    .replace(/ \(\d+\)/, "");
}

function knownPath(file: InputFile): string | undefined {
  const name = nameOf(file);
  const inPlace = placeIn(file.path);
  if (inPlace && (!inPlace.place.ifProxy || roleByContent(file))) return inPlace.path;
  const folder = posix.basename(posix.dirname(file.path));
  if (folder.endsWith(".service.d")) return `/etc/systemd/system/${folder}/${posix.basename(file.path)}`;
  const inHostsFolder = containerd.placeByName(posix.dirname(file.path), name);
  if (inHostsFolder) return inHostsFolder;
  const commented = file.lines.slice(0, 5).map(headingPath).find(Boolean);
  if (commented) return posix.normalize(commented);
  const usual = pathsByName.find(([pattern]) => pattern.test(name));
  return usual && (roleByContent(file) || /\.(env|service)$/.test(name)) ? `${usual[1]}/${name}` : undefined;
}

function likeliestPath(kind: FileRole, file: InputFile, runtime: RuntimeService): string | undefined {
  const name = nameOf(file);
  const stem = name.replace(/\.\w+$/, "");
  const has = (sign: RegExp): boolean => hasLine(file, sign);
  switch (kind) {
    case "unit":
      return containerd.placeOfUnitFile(file.content, stem, runtime.unit);
    case "manager-config":
      return `/etc/systemd/system.conf.d/${stem}.conf`;
    case "certificate":
      return `/usr/local/share/ca-certificates/${stem}.crt`;
    case "etc-hosts":
      return "/etc/hosts";
    default: {
      if (/\.sh$|profile|bashrc/.test(name) || has(/^#!/)) return `/etc/profile.d/${stem || "profile"}.sh`;
      return has(/^PATH=/) || /environment/.test(name) ? "/etc/environment" : undefined;
    }
  }
}

export const looseFile: Form = {
  recognises: (file) => roleByContent(file) !== undefined || knownPath(file) !== undefined,

  read(file, intake) {
    const known = knownPath(file);
    const kind = roleByContent(file) ?? placeIn(known ?? "")?.place.role ?? "unit";
    const declared = runtimesKindOf(file);
    const pathFor = (runtime: RuntimeService): string | undefined => {
      const usual =
        known ??
        (declared ? declared.place({ ...file, name: nameOf(file) }, runtime) : likeliestPath(kind, file, runtime));
      return usual && !file.path.endsWith(usual) ? (runtimeOf({ runtime }).ownPath?.(usual) ?? usual) : usual;
    };
    const path = pathFor(intake.customer.runtime);
    if (!path && declared && !["hosts-toml", "environment-file"].includes(kind))
      return void intake.unusable.push(file.label);
    if (!path && kind === "hosts-toml") {
      throw new UsageError(
        `${file.label}:1: with no server line, its registry is unknown. Put it in a folder certs.d/REGISTRY/.`,
      );
    }
    intake.loose.push({
      kind,
      name: nameOf(file),
      path,
      pathFor,
      known: known !== undefined || kindByName(file) !== undefined,
      content: file.content,
      source: file.label,
    });
  },
};

/** The node's files for a loose one that no other file names. */
export function placeLooseFile(file: LooseFile, intake: Intake): NodeFile[] {
  const { name, content, source } = file;
  const { runtime } = intake.customer;
  const path = file.pathFor?.(runtime) ?? file.path;
  if (path) {
    intake.note("assumptions", `${source} is assumed to be ${path}.`);
    const seenAt = runtime.layout?.swaps.some(([, own]) => path.startsWith(own)) ? swapped(path, runtime) : path;
    const role = roleAt(seenAt, runtime);
    const stray = !role && file.kind === "registries-yaml" && asStray(seenAt, file);
    return [stray ? { ...stray, mayAffectPull: true } : { path: seenAt, role: role ?? "other-unit", content, source }];
  }
  const safeName = name.replace(/[^\w.-]/g, "_");
  const assumed = containerd.placeOfEnvironmentFile(safeName);
  intake.note(
    "assumptions",
    `${source} is assumed to be an EnvironmentFile= for ${runtime.name} at ${assumed}, loaded by a drop-in file that pullrig adds. If it is /etc/environment, name it "environment".`,
  );
  return [
    { path: assumed, role: "environment-file", content, source },
    {
      path: `${localDropInFolder(runtime.unit)}/pullrig-${safeName}.conf`,
      role: "drop-in",
      content: Buffer.from(`[Service]\nEnvironmentFile=${assumed}\n`),
      source: `pullrig, to load ${source}`,
    },
  ];
}
