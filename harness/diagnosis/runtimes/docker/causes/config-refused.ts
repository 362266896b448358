// dockerd does not start with its daemon.json. Each rule goes by what the real dockerd said.
import type { CauseCode } from "../../../causes/table/index.js";
import { isJson, memberOf, type JsonMember } from "../../../../formats/json.js";
import { asUtf8, utf16Encoding } from "../../../../formats/text.js";
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame, touching, type FileLine } from "../../../analysis/blame.js";
import { replaceFile } from "../../../edit/files.js";
import { erasing, lineOf, removeMember, replacing, withSplices } from "../../../edit/json.js";
import { addDropIn } from "../../../edit/variables.js";
import type { Diagnosis } from "../../../findings.js";
import type { SetupFile } from "../../../setup.js";
import { keyMeantBy, listKeys } from "../keys.js";
import { meantIn, withProxiesNested } from "../proxies.js";
import { configOf, membersIn, readConfig, settingsInEffect, type Config } from "../settings.js";
import { keysRefusedIn } from "../signs.js";
import { acceptingMirrorPaths, hasPath } from "../versions.js";
import { flagConflict } from "./flag-conflict.js";
import { firstFound } from "../../../../support/first-found.js";

type RefusalCheck = (analysis: PullAnalysis, config: Config, said: string) => Diagnosis | undefined;

const placeOfMember = ({ file }: Config, member: JsonMember): FileLine => ({
  file,
  line: lineOf(file, member),
});

const badSyntax: RefusalCheck = ({ setup }, { file, flaws, tokens, root }, said) => {
  if (!/invalid character|unexpected end of JSON|\bEOF\b/.test(said)) return undefined;
  const found = (line: number | undefined, explanation: string, edited: SetupFile): Diagnosis => {
    const mended = isJson(edited.content.toString()) ? replaceFile(setup, file, edited) : undefined;
    return blame("json-syntax", { file, line }, `${explanation}, so dockerd does not start.`, mended);
  };
  const asText = { ...file, content: asUtf8(file.content) };
  if (utf16Encoding(file.content)) return found(undefined, "The file is saved as UTF-16", withSplices(asText, flaws));
  if (tokens.length === 0) return found(undefined, "The file is empty", withSplices(file, [replacing(root, {})]));
  // A newer dockerd passes over a byte order mark, and an older one calls it ï.
  const flaw = flaws.find(({ what }) => what !== "a byte order mark" || said.includes("ï"));
  return (
    flaw && found(lineOf(file, flaw), `This line is not valid JSON: it has ${flaw.what}`, withSplices(file, flaws))
  );
};

/** An empty `proxies` does no harm, and spares the line before it a change of its comma. */
function withoutProxies(file: SetupFile): SetupFile {
  const nested = withProxiesNested(file);
  const { members = [] } =
    readConfig(nested).root.members.findLast(({ key }) => keyMeantBy(key.text) === "proxies")?.value ?? {};
  return withSplices(
    nested,
    members[0] ? [erasing(nested, { start: members[0].start, end: members.at(-1)!.end })] : [],
  );
}

const proxiesTooNew: RefusalCheck = ({ setup, versionIs }, config, said) => {
  const { unknown } = keysRefusedIn(said);
  const isProxy = (key: string): boolean => key === "default" || /^proxies$|-proxy$/.test(keyMeantBy(key) ?? "");
  const member = membersIn(config.root).find(({ key }) => unknown.includes(key.text) && isProxy(key.text));
  if (!member || !versionIs("<23")) return undefined;
  const assignments = meantIn(config).map(({ name, value }) => ({ name, value, variable: name }));
  const mended = addDropIn(replaceFile(setup, config.file, withoutProxies(config.file)), assignments);
  const explanation = "daemon.json takes proxies only from Docker 23, and an older dockerd does not start with them.";
  return blame(
    "proxies-unsupported",
    placeOfMember(config, memberOf(config.root, "proxies") ?? member),
    explanation,
    mended,
  );
};

/** With each key that affects a pull spelt as dockerd knows it, and at its depth. */
function withKeysMended({ file, root }: Config): SetupFile {
  const renamings = membersIn(root).flatMap(({ key }) => {
    const meant = keyMeantBy(key.text);
    return meant && meant !== key.text ? replacing(key, meant) : [];
  });
  const proxies = root.members.findLast(({ key }) => keyMeantBy(key.text) === "proxies");
  const nested = memberOf(proxies?.value, "default");
  const brackets = nested?.value.members.length
    ? [
        { start: nested.start, end: nested.value.start + 1 },
        { start: nested.end - 1, end: nested.end },
      ]
    : [];
  return withProxiesNested(withSplices(file, [...renamings, ...brackets.map((span) => erasing(file, span))]));
}

const unknownKey: RefusalCheck = ({ setup }, config, said) => {
  const { file, root } = config;
  const { unknown } = keysRefusedIn(said);
  const named = membersIn(root).filter(({ key }) => unknown.includes(key.text));
  const found = (
    code: CauseCode,
    member: JsonMember,
    why: string,
    edited: SetupFile,
    ...caveats: string[]
  ): Diagnosis =>
    touching(
      blame(code, placeOfMember(config, member), why, replaceFile(setup, file, edited), ...caveats),
      ...named.map(({ key }) => key.text),
    );

  const misspelt = named.filter(({ key }) => (keyMeantBy(key.text) ?? key.text) !== key.text);
  const nested = named.find(({ key }) => key.text === "default");
  if (nested) {
    const why =
      '"default" is the layout of ~/.docker/config.json. In daemon.json, http-proxy, https-proxy and no-proxy go directly under "proxies".';
    return found("misspelt-key", nested, why, withKeysMended(config));
  }
  if (misspelt[0]) {
    const spellings = misspelt.map(({ key }) => `"${keyMeantBy(key.text)}" for "${key.text}"`).join(", ");
    const why = `dockerd does not start with a key that it does not know. daemon.json has to say ${spellings}.`;
    return found("misspelt-key", misspelt[0], why, withKeysMended(config));
  }
  const [member] = named;
  const parent =
    member && [root, ...membersIn(root).map(({ value }) => value)].find(({ members }) => members.includes(member));
  if (!member || !parent) return undefined;
  const why = `dockerd does not know the key "${member.key.text}", and does not start.`;
  const caveat = `If "${member.key.text}" is a misspelling of a setting that the node needs, correct it instead.`;
  return found("unknown-key", member, why, removeMember(file, parent, member), caveat);
};

const notAList: RefusalCheck = ({ setup }, config, said) => {
  const key = listKeys.find((one) => said.includes("cannot unmarshal string") && said.includes(one));
  const member = key && memberOf(config.root, key);
  if (!member) return undefined;
  const edited = withSplices(config.file, [replacing(member.value, member.value.text.split(/[,\s]+/))]);
  const explanation = `"${key}" takes a list in square brackets, even for one entry.`;
  return touching(
    blame("json-value", placeOfMember(config, member), explanation, replaceFile(setup, config.file, edited)),
    key,
  );
};

/** Finds the mirror or insecure registry that dockerd refuses, in daemon.json or in a flag. */
function badEntry({ setup, versionIs }: PullAnalysis, said: string): Diagnosis | undefined {
  const isMirror = /invalid mirror/.test(said);
  if (!isMirror && !/insecure registry .* (is not valid|should not contain ':\/\/')/.test(said)) return undefined;
  const takesPath = isMirror && versionIs(acceptingMirrorPaths);
  const mend = (value: string): string => {
    const [, scheme, host, path] = /^\s*(https?:\/\/)?(?:\w+:\/\/)?([^/\s]*)([^\s?#]*)/.exec(value)!;
    return isMirror ? `${scheme ?? "https://"}${host}${takesPath ? path : ""}` : host!;
  };
  const entry = settingsInEffect(setup.files, isMirror ? "registry-mirrors" : "insecure-registries").find(
    ({ value }) =>
      mend(value) !== value && said.includes(value.replace(/^https?:\/\//, "")) && !/^[\d.]+\/\d+$/.test(value),
  );
  if (!entry) return undefined;
  const explanation = isMirror
    ? `A mirror must be a URL with http:// or https:// and no more than its host${takesPath ? " and a path" : ""}, or dockerd does not start.`
    : "An insecure registry must be HOST or HOST:PORT, with no path or trailing slash, or dockerd does not start.";
  const mended = mend(entry.value);
  const losesPath = isMirror && !takesPath && hasPath(entry);
  const caveats = losesPath ? [`Make sure that the mirror serves its images at ${mended}, with no path.`] : [];
  return blame("json-value", entry, explanation, replaceFile(setup, entry.file, entry.changed(mended)), ...caveats);
}

export const configRefused: CauseCheck = (analysis) => {
  const { setup, evidence } = analysis;
  if (evidence.restart.ok) return undefined;
  const said = `${evidence.restart.message}\n${evidence.restart.journal}`;
  const config = configOf(setup.files);
  const checks = [badSyntax, proxiesTooNew, unknownKey, flagConflict, notAList];
  return (config && firstFound(checks, (check) => check(analysis, config, said))) ?? badEntry(analysis, said);
};
