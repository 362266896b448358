import { posix } from "node:path";
import type { Diagnosis } from "../../../repro/findings.js";
import { intendedToml } from "../../../formats/intent/toml.js";
import { pairAt, scalarsOf, tomlEntries, tomlPairs } from "../../../formats/toml.js";
import { criPluginOf, isConfigPath, registrySettings } from "../config.js";
import type { Setup, SetupFile } from "../../../repro/setup.js";
import { blame, type Place } from "../../../repro/diagnose/blame.js";
import { configVersion, mainConfig, setImageSetting } from "../config-edits.js";
import { moveFile } from "../../../repro/diagnose/edit/files.js";
import type { CauseCheck, PullAnalysis } from "../../../repro/diagnose/analysis.js";

interface Mirror extends Place {
  url: string;
}

const looseName = (registry: string): string =>
  registry
    .toLowerCase()
    .replace(/^https?[:_/]+|([:_]443_?)?(\/.*)?$/g, "")
    .replace(/_(\d+)_?$/, ":$1")
    .replace(/^((registry(-1)?|index|hub)\.docker\.(io|com)|dockerhub)$/, "docker.io");

const folderOf = ({ path }: SetupFile): string => posix.basename(posix.dirname(path));
const rootOf = ({ path }: SetupFile): string => posix.dirname(posix.dirname(path));

/** The mirror that a hosts.toml means for the image's registry, and which the pull never tried. */
function untriedMirror({ setup, image, traffic }: PullAnalysis): Mirror | undefined {
  const registry = looseName(image.registry);
  const mirrors = setup.files
    .filter(({ role }) => role === "hosts-toml")
    .sort((a, b) => Number(folderOf(b) === image.registry) - Number(folderOf(a) === image.registry))
    .flatMap((file) => {
      const server = pairAt(intendedToml(file), ["server"])?.value;
      const names = [folderOf(file), server?.kind === "string" ? server.text : ""].map(looseName);
      if (!names.some((name) => [registry, registry.replace(/:\d+$/, ""), "_default", "default", "*"].includes(name)))
        return [];
      return registrySettings([file])
        .mirrors.map(({ line, url }) => ({ file, line, url }))
        .filter(({ url }) => looseName(url) !== registry);
    });
  const tried = ({ url }: Mirror): boolean => traffic.some(({ host }) => host === looseName(url).replace(/:\d+$/, ""));
  return mirrors.some(tried) ? undefined : mirrors[0];
}

const listInConfig = ({ setup, image }: PullAnalysis, url: string): Setup | undefined =>
  setImageSetting(setup, ["registry", "mirrors", image.registry, "endpoint"], `[${JSON.stringify(url)}]`);

function byCtr({ setup }: PullAnalysis, mirror: Mirror): Diagnosis | undefined {
  const root = rootOf(mirror.file);
  if (setup.clientArgs.some((flag) => flag.replace(/^--hosts-dir=|\/$/g, "") === root)) return undefined;
  const others = setup.clientArgs.filter(
    (flag, at, all) => !flag.startsWith("--hosts-dir") && all[at - 1] !== "--hosts-dir",
  );
  return blame(
    "ctr-no-hosts-dir",
    undefined,
    `ctr does not read the CRI plugin's config_path, and no --hosts-dir sends it to ${root}, so it knows of no mirror.`,
    { ...setup, clientArgs: [...others, "--hosts-dir", root] },
    `Give ctr --hosts-dir ${root}.`,
  );
}

function isOlderTable([, , registry, table, host, setting]: string[]): boolean {
  return (
    registry === "registry" && (table === "mirrors" ? host !== undefined : table === "configs" && setting === "tls")
  );
}

function byCri(analysis: PullAnalysis, mirror: Mirror): Diagnosis | undefined {
  const { setup, versionIs } = analysis;
  const root = rootOf(mirror.file);
  const config = mainConfig(setup);
  const setting = config && tomlPairs(config).findLast(isConfigPath);
  const place = config && { file: config, line: setting?.line };
  if (versionIs("<1.5")) {
    const explanation =
      "containerd 1.4 has no config_path and reads no hosts.toml. It takes mirrors only from config.toml.";
    return blame("hosts-toml-unsupported", mirror, explanation, listInConfig(analysis, mirror.url));
  }
  // containerd refuses config_path beside the older tables.
  const older = config && tomlEntries(config).some(({ path }) => isOlderTable(path));
  const mended = older
    ? listInConfig(analysis, mirror.url)
    : setImageSetting(setup, ["registry", "config_path"], JSON.stringify(root));
  const { version, declared } = configVersion(config);
  const inRightTable = setting?.path[1] === criPluginOf(version) && (declared || version === 1);
  const effective = registrySettings(setup.files).configPath?.value;
  if (setting && scalarsOf(setting.value)[0]?.text && !inRightTable) {
    const explanation =
      "config_path stands in a table that this file's config version does not have, so containerd ignores it.";
    return blame("config-table", place, explanation, mended);
  }
  if (!effective) {
    const explanation = `config_path is not set, so containerd never looks in ${root}, where the mirror is named.`;
    return blame("no-config-path", place ?? mirror, explanation, mended);
  }
  const folders = effective.split(":").map((folder) => folder.replace(/\/+$/, ""));
  if (!folders.includes(root))
    return blame(
      "wrong-config-path",
      place,
      `config_path does not name ${root}, where the mirror's hosts.toml is.`,
      mended,
    );
  if (folders.length === 1 || versionIs("<2.1")) return undefined;
  const explanation = "config_path has folders joined by a colon, which containerd 2.1 takes for one folder's name.";
  return blame("config-path-list", place, explanation, mended);
}

export const mirrorIgnored: CauseCheck = (analysis) => {
  const { setup, image, evidence, versionIs } = analysis;
  const mirror = evidence.pull && evidence.pull.route !== "none" && untriedMirror(analysis);
  if (!mirror) return undefined;
  const { file } = mirror;
  const unread = setup.client === "ctr" ? byCtr(analysis, mirror) : byCri(analysis, mirror);
  const rightFolders = [
    image.registry,
    image.registry.replace(/:(\d+)$/, "_$1_"),
    ...(versionIs(">=1.7") ? ["_default"] : []),
  ];
  if (unread || (rightFolders.includes(folderOf(file)) && file.path.endsWith("/hosts.toml"))) return unread;
  const path = posix.join(rootOf(file), image.registry, "hosts.toml");
  if (setup.files.some((other) => other.path === path)) return undefined;
  const explanation = `For an image from ${image.registry}, containerd reads ${path} and not this file.`;
  return blame("hosts-folder", { file }, explanation, moveFile(setup, file, path));
};
