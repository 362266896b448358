// Reads the facts from a node's files, and from the records of `collect`.
import { textLines } from "../../formats/text.js";
import { readYaml } from "../../formats/yaml.js";
import type { Intake } from "../read/intake.js";
import { skim } from "../read/text.js";
import type { Root } from "../read/tree/root.js";
import { factFiles, factRecords, type CredentialProvider, type FactLine } from "./facts.js";

const recordsFolder = "/.pullrig/facts";

/** A fact is quoted in an answer, so comments, quoted text and control characters stay behind. */
function linesOf(path: string, content: Buffer): FactLine[] {
  const isRecord = path.startsWith(recordsFolder);
  return skim(content).flatMap((whole, index) => {
    const text = whole
      .replace(/ (-m comment )?(--)?comment ("[^"]*"|\S+)|\s*#.*/g, "")
      .replace(/"(?!lo")[^" ][^"]*"/g, '"..."');
    const place = isRecord ? { file: null, line: null } : { file: path, line: index + 1 };
    return text === "" ? [] : { text: text.replace(/[^ -~]/g, " ").slice(0, 1000), ...place };
  });
}

function providersIn(file: string, content: Buffer): CredentialProvider[] {
  const [document] = readYaml(file, textLines(content)).documents;
  return (document?.get("providers").items() ?? []).map((provider) => ({
    name: provider.get("name").text() ?? "",
    matchImages: provider
      .get("matchImages")
      .items()
      .flatMap((pattern) => pattern.text() ?? []),
    file,
    line: provider.get("matchImages").line,
  }));
}

export async function readMachineFacts(root: Root, intake: Intake): Promise<void> {
  const { customer, limits } = intake;
  const patterns = [
    ...Object.entries(factFiles).map(([name, { paths }]) => [name, paths] as const),
    ...factRecords.map((name) => [name, [`${recordsFolder}/${name}`]] as const),
  ].map(([name, paths]) => [name, paths.flatMap((pattern) => root.glob(pattern))] as const);
  const files = await root.read(patterns.flatMap(([, paths]) => paths));
  const facts = (customer.facts ??= {});
  for (const [name, paths] of patterns) {
    const found = [...files].filter(([path]) => paths.includes(path));
    if (found.length > 0)
      Object.assign(facts, { [name]: found.flatMap(([path, { content }]) => linesOf(path, content)) });
  }
  const config = facts.providers?.find(({ text }) => text.startsWith("config /"))?.text.slice("config ".length);
  for (const [path, file] of await root.read(config ? [config] : [])) {
    files.set(path, file);
    if (file.content.length <= limits.yamlBytes) facts.credentialProviders = providersIn(path, file.content);
  }
  for (const path of files.keys()) root.account(path);
  const sources = [...files.keys()].map((path) => (path.startsWith(recordsFolder) ? recordsFolder : path));
  if (files.size > 0)
    intake.note("used", `Facts of the machine, from ${root.tree.label}: ${[...new Set(sources)].join(", ")}`);
}
