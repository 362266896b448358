// How dockerd is told each thing that a pull may need, and why it may not hear it.
import type { PullAnalysis } from "../../analysis/analysis.js";
import { blame } from "../../analysis/blame.js";
import { replaceFile } from "../../edit/files.js";
import type { Diagnosis, Remedy } from "../../findings.js";
import type { Match, Matching, Puller, Spelling, Written } from "../../match/spelling.js";
import { certsFolderSpellings } from "../certs-folders.js";
import { hostsSpellings } from "../containerd/spellings.js";
import { flagsInEnvironmentFiles, flagsOf } from "./command-line.js";
import { certificatesFolder } from "./places.js";
import { withProxiesNested } from "./proxies.js";
import { addToList, configPathOf, settingsInEffect } from "./settings.js";
import { hasContainerdStore } from "./versions.js";

const isFromHub = ({ image }: Puller): boolean => image.registry === "docker.io";

const inConfig = {
  files: ({ setup }) => [configPathOf(setup.files)],
  role: "daemon-json",
} satisfies Partial<Spelling>;

const insecure = { wants: ["plain-http", "skip-verify"], value: "any://<host>" } satisfies Spelling;
const listCodes = { table: "key-ignored", key: "misspelt-key", port: "insecure-registry-port" } as const;
const underProxies = {
  ...inConfig,
  value: "*",
  versions: ">=23",
  codes: { table: "proxy-key-misplaced", key: "misspelt-key" },
} satisfies Partial<Spelling>;

const hostsFiles = ({ setup }: Puller): string[] =>
  hasContainerdStore(setup) ? [`${certificatesFolder}/<registry>/hosts.toml`] : [];

export const spellings: Spelling[] = [
  { ...insecure, ...inConfig, path: ["insecure-registries"], codes: listCodes },
  { ...insecure, path: ["--insecure-registry"], codes: listCodes },
  {
    wants: ["mirror"],
    ...inConfig,
    files: (puller) => (isFromHub(puller) ? inConfig.files(puller) : []),
    path: ["registry-mirrors"],
    value: "<mirror>",
    codes: { table: "key-ignored", key: "misspelt-key" },
  },
  { wants: ["mirror"], path: ["--registry-mirror"], value: "<mirror>" },
  { wants: ["proxy"], ...underProxies, path: ["proxies", "https-proxy"] },
  { wants: ["bypass"], ...underProxies, path: ["proxies", "no-proxy"] },
  { wants: [], ...underProxies, path: ["proxies", "http-proxy"] },
  ...hostsSpellings.filter(({ role }) => role === "hosts-toml").map((spelling) => ({ ...spelling, files: hostsFiles })),
  // No folder of certs.d counts for Docker Hub in the classic store.
  ...certsFolderSpellings(
    (puller) => (isFromHub(puller) && !hasContainerdStore(puller.setup) ? [] : [certificatesFolder]),
    { folder: "certs-d-folder", extension: "certs-d-extension" },
  ),
];

function flags(puller: Puller): Written[] {
  const { files } = puller.setup;
  return [...flagsOf(files), ...flagsInEnvironmentFiles(files)]
    .filter(({ key }) => key !== "registry-mirrors" || isFromHub(puller))
    .map(({ name, value, file, line }) => ({ file, line, path: [name], value, isFlag: true }));
}

function satisfy({ need, mirror, file }: Match, analysis: PullAnalysis): Remedy | undefined {
  const { setup, runtime } = analysis;
  if (mirror) return runtime.remedies.useMirror(analysis, mirror);
  if (insecure.wants.some((want) => want === need.want))
    return { setup: addToList(setup, "insecure-registries", need.host) };
  const nested = file.role === "daemon-json" ? withProxiesNested(file) : file;
  return nested === file ? undefined : { setup: replaceFile(setup, file, nested) };
}

function whyIgnored(match: Match, analysis: PullAnalysis): Diagnosis | undefined {
  const { files } = analysis.setup;
  const isMatch = ({ file, line }: Pick<Written, "file" | "line">): boolean =>
    file === match.file && line === match.line;
  const flag = match.isFlag && !flagsOf(files).some(isMatch) && flagsInEnvironmentFiles(files).find(isMatch);
  if (!flag) return undefined;
  const explanation = `The unit does not pass ${flag.holder} to dockerd, so its ${match.path[0]} has no effect.`;
  return blame("flags-unused", flag, explanation, satisfy(match, analysis)?.setup);
}

function whyUnread(match: Match, analysis: PullAnalysis): Diagnosis | undefined {
  const key = match.path.at(-1)!;
  if (match.file.role !== "daemon-json") return undefined;
  if (settingsInEffect(analysis.setup.files, key).some(({ value }) => value === match.value)) return undefined;
  const explanation = `dockerd ignores this "${key}". Where a key is repeated, only the last one counts.`;
  return blame("key-ignored", match, explanation, satisfy(match, analysis)?.setup);
}

export const dockerMatching: Matching = { spellings, flags, whyIgnored, whyUnread, satisfy };
