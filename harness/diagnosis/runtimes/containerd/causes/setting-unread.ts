// Why a setting that was written for a pull's need did not count, other than by a slip.
import { posix } from "node:path";
import { pairAt, scalarsOf } from "../../../../formats/toml.js";
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import type { CauseCode } from "../../../causes/table/index.js";
import { addFile, replaceFile } from "../../../edit/files.js";
import { setValue } from "../../../edit/toml.js";
import type { Diagnosis, Remedy } from "../../../findings.js";
import { nearestSetting } from "../../../match/index.js";
import { matchesFor } from "../../../match/matches.js";
import { dialledHost } from "../../../match/needs.js";
import { isSameRegistry } from "../../../match/same-registry.js";
import type { Match } from "../../../match/spelling.js";
import { possibleSigners } from "../../../setup.js";
import { caFolderOf, caToCome } from "../../../trust-store.js";
import { criSettings } from "../config-edits.js";
import { registrySettings } from "../config.js";
import { folderRead, hostsFileRead, isCommand, rootsRead, serverOf } from "../hosts.js";
import { allowPlainHttp, giveWantedLogin } from "../remedies.js";
import { caOf, satisfy } from "../satisfy.js";
import { configSpellings, spellings } from "../spellings.js";
import { hostsUnread } from "./hosts-unread.js";
import { firstFound } from "../../../../support/first-found.js";

type Reason = (match: Match, analysis: PullAnalysis) => Diagnosis | undefined;

const isInConfig = ({ spelling }: Match): boolean => configSpellings.includes(spelling);
const isAboutTls = ({ need }: Match): boolean => ["trust", "skip-verify", "client-cert"].includes(need.want);

function because(code: CauseCode, explanation: string, match: Match, analysis: PullAnalysis): Diagnosis {
  return { ...blame(code, match, explanation), remedy: satisfy(match, analysis) };
}

function trusted({ setup }: PullAnalysis, host: string): Remedy {
  return { setup: addFile(setup, `${caFolderOf(setup)}/${host.replace(":", "_")}.crt`, "certificate", caToCome) };
}

function forCommand(match: Match, analysis: PullAnalysis): Remedy | undefined {
  const { want, host } = match.need;
  if (want === "skip-verify" && analysis.failure === "untrusted-certificate") return trusted(analysis, host);
  return want === "login" ? giveWantedLogin(analysis, host) : satisfy(match, analysis);
}

const whyIgnored: Reason = (match, analysis) => {
  const { setup, versionIs } = analysis;
  if (!isInConfig(match)) return undefined;
  if (isCommand(setup)) {
    const distrust = analysis.failure === "untrusted-certificate" && isAboutTls(match);
    const start = distrust ? `The node does not trust the certificate of ${match.need.host}. ` : "";
    const explanation = `${start}This setting belongs to the CRI plugin, which uses it for the kubelet's pulls. ${setup.client} does not read it.`;
    return { ...blame("ctr-ignores-cri-config", match, explanation), remedy: forCommand(match, analysis) };
  }
  if (isAboutTls(match) && versionIs(">=2")) {
    const explanation =
      "From 2.0 containerd ignores registry.configs.HOST.tls, and takes TLS settings only from hosts.toml.";
    return because("tls-table-ignored", explanation, match, analysis);
  }
  const setting = criSettings(analysis).find(
    ({ file, line }) => file.path === match.file.path && line === match.keyLines?.at(-1),
  );
  const explanation =
    "This setting is in a table that does not exist in this file's config version, so containerd ignores it.";
  return setting && !setting.isRead ? because("config-table", explanation, match, analysis) : undefined;
};

const inUnreadFolder: Reason = (match, analysis) => {
  const unread = hostsUnread(analysis, match, () => satisfy(match, analysis)?.setup);
  const read = folderRead(analysis);
  // A registry's own folder is a way to keep it from the mirror for all.
  if (unread || !read || read === posix.dirname(match.file.path) || (match.isBroad && match.mirror)) return unread;
  const explanation = `containerd reads only the first folder that it finds for a registry, which here is ${read}.`;
  return because("hosts-folder", explanation, match, analysis);
};

const lacksResolve: Reason = ({ file, mirror = "" }, analysis) => {
  const key = ["host", mirror, "capabilities"];
  const capabilities = file === hostsFileRead(analysis) && !analysis.image.digest && pairAt(file, key);
  const listed = capabilities ? scalarsOf(capabilities.value).map(({ text }) => text) : [];
  if (!capabilities || !listed.includes("pull") || listed.includes("resolve")) return undefined;
  const edited = setValue(file, key, `[${[...listed, "resolve"].map((one) => JSON.stringify(one)).join(", ")}]`);
  return blame(
    "mirror-no-resolve",
    { file, line: capabilities.line },
    `This host lacks the capability "resolve", so containerd asks ${analysis.image.registry} itself to resolve the tag.`,
    edited && replaceFile(analysis.setup, file, edited),
  );
};

const notForThisHost: Reason = (match, analysis) => {
  const { file, path, need } = match;
  if (!isAboutTls(match) || path.length > 1 || !hostsFileRead(analysis)) return undefined;
  if (path.length === 0) {
    const explanation =
      "In a folder that has a hosts.toml, a certificate is used only if that file names it, and this one is not named.";
    return because("ca-not-named", explanation, match, analysis);
  }
  const hasEntry = registrySettings([file]).mirrors.some(({ url }) => isSameRegistry(url, need.host));
  if (!hasEntry && isSameRegistry(serverOf(file) ?? analysis.image.registry, need.host)) return undefined;
  const explanation = `At the top of the file, this TLS setting applies to its server alone, and not to the host entry that was tried, ${need.host}.`;
  return because("tls-wrong-host", explanation, match, analysis);
};

/** The probe has tried the CA that the setting names. */
const namesOtherCa: Reason = (match, analysis) => {
  const { setup } = analysis;
  const { want, host } = match.need;
  // Where the node has a CA that may be the right one, the fault is that it is not used.
  if (want !== "trust" || !setup.network.otherCas?.includes(caOf(match)) || possibleSigners(setup).length > 0)
    return undefined;
  const explanation = `This line names ${caOf(match)}, which did not sign the certificate of ${host}. If the CA was replaced, name the new one here, or add it to the trust store.`;
  return { ...blame("ca-does-not-sign", match, explanation), remedy: trusted(analysis, host) };
};

const whyUnread: Reason = (match, analysis) => {
  const reasons = isInConfig(match) ? [namesOtherCa] : [inUnreadFolder, lacksResolve, notForThisHost, namesOtherCa];
  return firstFound(reasons, (reason) => reason(match, analysis));
};

/** containerd refuses the older tables beside config_path, and takes no certificate by its name beside a hosts.toml. */
function mayCorrect(match: Match, analysis: PullAnalysis): boolean {
  // A correction changes nothing in a folder that the pull is not sent to.
  if (!isInConfig(match) && !rootsRead(analysis).includes(posix.resolve(match.rightPath, "../.."))) return false;
  if (match.path.length === 0) return !hostsFileRead(analysis);
  return !isInConfig(match) || match.need.want === "login" || rootsRead(analysis).length === 0;
}

/** A daemon that has a proxy shows that a command's pull was meant to go that way, and not to the kubelet's mirror. */
function isForOthers(match: Match, { setup, evidence: { environment = {} } }: PullAnalysis): boolean {
  return isInConfig(match) && isCommand(setup) && Boolean(environment.HTTPS_PROXY ?? environment.https_proxy);
}

export const settingIgnored = nearestSetting({ spellings, isForOthers, whyIgnored, whyUnread, mayCorrect, satisfy });

export const skipVerifyForHttp: CauseCheck = (analysis) => {
  if (analysis.failure !== "registry-not-tls") return undefined;
  const host = dialledHost(analysis);
  const [setting] = matchesFor({ want: "skip-verify", host }, { spellings }, analysis);
  // If an http:// address was written too, the fault lies in that address.
  const plain = matchesFor({ want: "plain-http", host }, { spellings }, analysis);
  if (!setting || plain.some(({ slips }) => slips.every(({ part }) => part !== "scheme"))) return undefined;
  const explanation = `${host} speaks plain HTTP. This setting only skips the check of a certificate, and the pull still uses HTTPS.`;
  return { ...blame("skip-verify-not-http", setting, explanation), remedy: allowPlainHttp(analysis, host) };
};
