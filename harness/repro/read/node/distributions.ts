// k3s, RKE2 and MicroK8s start a containerd of their own, with the variables of a file of theirs.
import type { NodeFile } from "../../customer.js";
import { pastLimit, sizeInWords } from "../limits.js";
import type { Intake } from "../intake.js";
import { setsProxy } from "../text.js";
import { dropInFolder, placeIn, usualPlaces } from "./places.js";

const largestFile = 2 ** 21;

/** A drop-in of ours, which hands environment files to the lab's containerd. */
export function loadingDropIn(name: string, paths: string[], source: string): NodeFile {
  const lines = paths.map((path) => `EnvironmentFile=${path.replaceAll("%", "%%")}\n`);
  return {
    path: `${dropInFolder}/pullrig-${name}.conf`,
    role: "drop-in",
    content: Buffer.from(`[Service]\n${lines.join("")}`),
    source: `pullrig, to load ${source}`,
  };
}

/** k3s and RKE2 hand CONTAINERD_NAME to containerd as NAME, over any other NAME. */
function prefixedOnly(lines: string[]): string[] {
  return lines.map((line) => /^[ \t]*CONTAINERD_(\w+_proxy[ \t]*=.*)/is.exec(line)?.[1] ?? "");
}

/** Respells what a shell reads otherwise than systemd: `export`, a comment after a value, and $NAME. */
function asShellReads(lines: string[], source: string): string[] {
  const values = new Map<string, string>();
  let bytes = 0;
  function valueOf(_: string, braced?: string, bare?: string): string {
    const value = values.get(braced ?? bare ?? "") ?? "";
    if ((bytes += value.length) > largestFile) throw pastLimit(source, `it expands past ${sizeInWords(largestFile)}`);
    return value;
  }
  return lines.map((line) => {
    const [, name, rest = ""] = /^[ \t]*(?:export[ \t]+)?(\w+)=(.*)/s.exec(line) ?? [];
    if (!name) return line;
    const comment = rest.search(/[ \t]#/);
    const written = comment < 0 ? rest : rest.slice(0, comment).trimEnd();
    const value = written.startsWith("'") ? written : written.replace(/(?<!\\)\$(?:\{(\w+)\}|(\w+))/g, valueOf);
    values.set(name, value.trimEnd().replace(/^["']|["']$/g, ""));
    return `${name}=${value}`;
  });
}

/** A copy of the file as containerd gets it, line for line. Undefined if the file itself will do. */
function translation(file: NodeFile, sourced: boolean): NodeFile | undefined {
  if (file.content.length > largestFile) return undefined;
  const lines = file.content.toString("latin1").split(file.content.includes("\n") ? "\n" : "\r");
  const translated = sourced ? asShellReads(lines, file.source) : prefixedOnly(lines);
  const needed = translated.some((line, index) => line !== lines[index] && /^\w+_proxy/i.test(line));
  if (!needed) return undefined;
  return {
    ...file,
    path: `${file.path}.pullrig`,
    content: Buffer.from(translated.join("\n"), "latin1"),
    standsFor: file.path,
  };
}

export function mapDistribution(intake: Intake): void {
  const found = intake.customer.files
    .flatMap((file) => {
      const place = placeIn(file.path)?.place;
      return place?.distribution ? [{ file, name: place.distribution, order: usualPlaces.indexOf(place) }] : [];
    })
    .sort((a, b) => a.order - b.order);
  const withProxy = found.filter(({ file }) => setsProxy(file.content));
  const { name, file: first } = withProxy[0] ?? found[0] ?? {};
  if (!name || !first || found.every(({ file }) => file.content.length === 0)) return;

  if (intake.customer.files.some(({ role }) => role === "unit")) {
    for (const { file } of found) file.role = "other-unit";
    const note = `The node has containerd.service, which is taken to do the pull. To try ${name}'s, give ${first.path} alone.`;
    return intake.note("assumptions", note);
  }
  const rival = withProxy.find((other) => other.name !== name);
  if (rival)
    return intake.problem(rival.file.source, `it is ${rival.name}'s, and ${first.source} is ${name}'s. Give one.`);

  const sourced = name === "MicroK8s";
  const own: string[] = [];
  const copies: string[] = [];
  for (const { file } of found.filter((other) => other.name === name)) {
    const copy = translation(file, sourced);
    intake.note(
      "assumptions",
      `${name} starts its own containerd with the variables of ${file.path}. A drop-in of ours hands them to containerd.service.`,
    );
    if (!copy || !sourced) own.push(file.path);
    if (!copy) continue;
    intake.add(copy);
    copies.push(copy.path);
    const how = sourced ? "as a shell reads them" : "that start with CONTAINERD_, without that prefix";
    intake.note(
      "assumptions",
      `${copy.path} is ours. It has the lines of ${file.path} ${how}, under the same numbers.`,
    );
  }
  intake.add(loadingDropIn(name.toLowerCase(), [...own, ...copies], first.source));
}
