// Which of the configs that podman and CRI-O share may enter a lab, and where.
import { posix } from "node:path";
import { utf16Encoding } from "../../../formats/text.js";
import { replaceSpan } from "../../../formats/toml.js";
import { parseReference } from "../../../formats/image-reference.js";
import { readDirectives } from "../../../formats/systemd/unit-file.js";
import type { FileRole, NodeFile } from "../../customer.js";
import type { FileFormat, PlacedFile, FilePlacement, RuntimeSanitizer } from "../../sanitize/placement.js";
import { certificateFormat } from "../../sanitize/plain-files.js";
import { looksLikeProxyName } from "../../sanitize/proxy-names.js";
import { commandSettings } from "../../sanitize/service-settings.js";
import { tomlSettings } from "../../file-settings.js";
import { missingInLab, type LeftOut } from "../../sanitize/settings.js";
import type { Setup } from "../../setup.js";
import { cleanToml, type TomlRules } from "../../sanitize/toml.js";
import { unitFormat } from "../../sanitize/unit-format.js";
import { isSafeToml } from "../../sanitize/verify.js";
import { containersKeys, registriesKeys } from "./allowed-keys.js";
import { configPath } from "../../../runtimes/podman/containers-conf.js";
import { containersFilesRead, registriesFilesRead } from "./files-read.js";
import { harmlessInContainers, harmlessInRegistries, podmanPullOption } from "./harmless.js";
import { detoursOf, locationOf, prefixOf, registryIn, registryTables, settingIn } from "./registries-conf.js";
import { isPolicy, policyFormat, signaturesLeftOut } from "./signature-policy.js";
import { certDirIn, flagsInUnit, isQuadlet, unitOf } from "./units.js";

export function tomlFormat(keys: TomlRules["keys"], keepsString: TomlRules["keepsString"] = () => true): FileFormat {
  return {
    clean: (draft) => cleanToml(draft, { keys, keepsString, mustParse: ["env", "engine", "containers"] }),
    isSafe: (file) => isSafeToml(file, keys),
  };
}

const registriesFormat = tomlFormat(registriesKeys);
const formats: Partial<Record<FileRole, FileFormat>> = {
  "registries-conf": registriesFormat,
  "containers-conf": tomlFormat(containersKeys, (_, text) => looksLikeProxyName(text.split("=", 1)[0]!)),
};

/** The lab's mirror has an image under the path that its registry has, whatever project the real one keeps it in. */
function dropMirrorPaths(file: PlacedFile, { notes }: FilePlacement): void {
  const moves = registryTables(file).flatMap((table) =>
    detoursOf(table).flatMap((detour) => {
      const [location, span] = [locationOf(detour), settingIn(detour, "location")];
      const inLab = registryIn(location) + prefixOf(table).replace(/^[^/]*/, "");
      return span && inLab !== location && !`${location}${prefixOf(table)}`.includes("://") ? { span, inLab } : [];
    }),
  );
  for (const { span, inLab } of moves.sort((one, other) => other.span.start - one.span.start)) {
    file.content = replaceSpan(file, span, JSON.stringify(inLab)).content;
    notes.push(`${file.path}:${span.line}: the path within the mirror, which is assumed to have the image there`);
  }
}

/** Quadlet passes [Service] on as it is, and so does a template to its instance. Either is the unit's file in the lab. */
function placeUnitsSource(placement: FilePlacement): void {
  const { unit } = placement.destinations.service;
  const template = `/${unit.replace(/@.*/, "@.service")}`;
  const source = placement.given.find((file) =>
    isQuadlet(file) ? unitOf(file) === unit : file.path.endsWith(template),
  );
  if (source && !placement.placed.some(({ role }) => role === "unit"))
    placement.place({ ...source, role: "unit" }, unitFormat, `/etc/systemd/system/${unit}`);
}

function placeCertDir(placement: FilePlacement): void {
  const folder = certDirIn(flagsInUnit(placement.destinations.service.unit, placement.given));
  for (const file of placement.given) {
    const isInFolder = posix.dirname(file.path) === folder?.replace(/\/$/, "") && file.path.endsWith(".crt");
    if (isInFolder && file.role === "certificate" && /^\/(etc|opt|home|root|srv)\//.test(file.path))
      placement.place(file, certificateFormat);
  }
}

/** What the lab lacks of the files that podman and CRI-O share. */
export function sharedLeftOut(setup: Setup, inLab: readonly NodeFile[]): LeftOut[] {
  const policies = setup.files.filter(({ role }) => role === "signature-policy");
  return harmlessInRegistries.judge([
    ...missingInLab(registriesFilesRead(setup), inLab, tomlSettings),
    ...policies.flatMap((policy) => signaturesLeftOut(policy, parseReference(setup.image))),
  ]);
}

function optionsLeftOut(setup: Setup): LeftOut[] {
  const keys = setup.files
    .filter((file) => isQuadlet(file) && unitOf(file) === setup.runtime.unit)
    .flatMap(({ path: file, content }) =>
      readDirectives(content).map(({ key, line }) => ({ file, line, path: [key], values: [] })),
    );
  return [...commandSettings(setup), ...keys].map((option) => ({
    ...option,
    isHarmless: !podmanPullOption.test(option.path.join()),
  }));
}

export const podmanSanitizer: RuntimeSanitizer = {
  leftOut: (setup, inLab) => [
    ...sharedLeftOut(setup, inLab),
    ...harmlessInContainers.judge(missingInLab(containersFilesRead(setup), inLab, tomlSettings)),
    ...(setup.client === "unit" ? optionsLeftOut(setup) : []),
  ],
  packagedFiles: [configPath],
  formatAt(file, { destinations }) {
    if (!destinations.isUsual(file.path, file.role)) return undefined;
    return file.role === "signature-policy" && isPolicy(file) ? policyFormat : formats[file.role];
  },
  prepare(placement) {
    placeUnitsSource(placement);
    placeCertDir(placement);
    for (const file of placement.placed)
      if (file.format === registriesFormat && !utf16Encoding(file.content)) dropMirrorPaths(file, placement);
    return [];
  },
};
