// The advice that only says how a runtime wants a need written, made from the first of its spellings.
import { parseReference } from "../../formats/image-reference.js";
import type { Puller, Spelling, Want } from "../match/spelling.js";
import { runtimeModels } from "../runtimes/index.js";
import type { RuntimeModel } from "../runtimes/model.js";
import type { Setup } from "../setup.js";
import type { Advice, Spelt } from "./advice.js";

/** A node of the newest version with no files, for which a spelling gives its usual place. */
function stockPuller({ service }: RuntimeModel, image: string): Puller {
  const setup = { runtime: service, image, files: [], clientArgs: [], clientEnv: {}, clientShell: "root" };
  return { setup: setup as Partial<Setup> as Setup, image: parseReference(image), versionIs: () => true };
}

const shown = (text: string): string =>
  `\`${text
    .replace("any://", "")
    .replace(/<(host|registry)>/g, "$&[:PORT]")
    .replace(/<(\w+)>/g, (_, name: string) => name.toUpperCase())}\``;

function tableOf(keys: string[]): string {
  const names = keys.filter((key) => key !== "[]").map((key) => (key.includes("<") ? `"${key}"` : key));
  return shown(keys.includes("[]") ? `[[${names.join(".")}]]` : names.join("."));
}

function howToWrite(model: RuntimeModel, want: Want): string {
  // Docker has mirrors for Docker Hub alone, and no certificates for it.
  const puller = stockPuller(model, want === "mirror" ? "docker.io/library/app" : "registry.test/app");
  const usualFile = ({ files = [] }: Spelling): string | undefined =>
    (typeof files === "function" ? files(puller) : files)[0];
  const spelling = model.spellings.find((one) => one.wants.includes(want) && usualFile(one))!;
  const { path, value, beside } = spelling;
  const usual = usualFile(spelling)!;
  const file = shown((model.ownPath?.(usual) ?? usual).replace("*", "ca"));
  const keys = path?.map((key) => [key].flat()[0]!);
  if (!keys) return `Save the CA certificate as ${file}`;
  if (!value) return `Add the table ${tableOf(keys)} to ${file}`;
  const given = { "*": "the CA certificate's path", "<mirror>": "the mirror's address" }[value] ?? shown(value);
  const table = keys.length > 1 ? ` under ${tableOf(keys.slice(0, -1))}` : "";
  const host = beside ? `, where ${shown(beside.keys[0]!)} is ${shown(beside.value)},` : "";
  return `Give ${given} for ${shown(keys.at(-1)!)}${table}${host} in ${file}`;
}

export function speltFor({ runtime, afterwards = {} }: Advice): Spelt {
  const model = runtimeModels.find(({ service }) => service.name === runtime)!;
  const say = (name: keyof Spelt, want: Want): string =>
    [`${howToWrite(model, want)}.`, afterwards[name] ?? afterwards.any ?? []].flat().join(" ");
  return {
    trustCa: say("trustCa", "trust"),
    allowHttp: say("allowHttp", "plain-http"),
    useMirror: say("useMirror", "mirror"),
  };
}
