// registries.yaml as k3s and RKE2 read it: a key that they do not know is passed over, and a value of the wrong kind is fatal.
import { UsageError } from "../../../support/errors.js";
import { readYaml, type YamlValue } from "../../../formats/yaml.js";
import type { NodeFile } from "../../customer.js";
import { isMeantAsKey } from "../../match/compare-words.js";
import { textLines } from "../../../formats/text.js";

const mostValues = 20_000;
const largestFile = 2 ** 20;

type Shape = "list" | "text" | { [key: string]: Shape };
const texts = (...keys: string[]): Shape => Object.fromEntries(keys.map((key) => [key, "text"]));
const anyName = "";
const fileShape: Shape = {
  mirrors: { [anyName]: { endpoint: "list", rewrite: texts(anyName) } },
  configs: {
    [anyName]: {
      auth: texts("username", "password", "auth", "identity_token"),
      tls: texts("ca_file", "cert_file", "key_file", "insecure_skip_verify"),
    },
  },
};

/** A key of the file, under the path that its author meant, so that a misspelt line can be shown. */
export interface RegistriesKey {
  path: string[];
  /** Its last name as written. */
  written: string;
  value: YamlValue;
  /** It and the keys above it are spelt right. */
  isRead: boolean;
  /** It is a list, a map or a single value, as it should be. */
  fits: boolean;
}

export interface RegistriesYaml {
  settings: RegistriesKey[];
  /** What keeps the node from starting. */
  fault?: { line: number; cause: string };
}

function shapeOf(value: YamlValue): string {
  return value.isMap ? "map" : value.isList ? "list" : "text";
}

function settingsIn(map: YamlValue, shape: Shape, above: string[], isRead: boolean): RegistriesKey[] {
  if (typeof shape === "string") return [];
  return map.entries().flatMap(([written, value]) => {
    const isKnown = anyName in shape || Object.hasOwn(shape, written);
    const key = isKnown ? written : Object.keys(shape).find((known) => isMeantAsKey(written, known));
    if (key === undefined) return [];
    const inner = shape[anyName] ?? shape[key]!;
    const hasRightKind = shapeOf(value) === (typeof inner === "string" ? inner : "map");
    const fits =
      !value.exists || (hasRightKind && (inner !== "list" || value.items().every((item) => shapeOf(item) === "text")));
    const setting = { path: [...above, key], written, value, isRead: isRead && key === written, fits };
    return [setting, ...settingsIn(value, inner, setting.path, setting.isRead)];
  });
}

/** With `mend`, as its author meant it in spite of tabs and curly quotes. */
export function readRegistries(file: NodeFile, mend = false): RegistriesYaml {
  if (file.content.length > largestFile)
    throw new UsageError(`${file.path} is over 1 MiB, which is too large for a registries.yaml.`);
  const lines = textLines(file.content);
  const bareStar = lines.findIndex((line) => /^\s*\*\s*:/.test(line));
  if (bareStar >= 0) return { settings: [], fault: { line: bareStar + 1, cause: "a * as a key needs quotes" } };
  const { documents, errors } = readYaml(file.path, lines, { mostValues, mend });
  const [document] = documents;
  if (!document) return { settings: [], fault: errors[0] };
  const settings = settingsIn(document, fileShape, [], true);
  const unfit = settings.find(({ isRead, fits }) => isRead && !fits);
  const cause =
    unfit?.path[2] === "endpoint" ? "endpoint takes a list of addresses" : "a key has the wrong kind of value";
  return { settings, fault: unfit && { line: unfit.value.line, cause } };
}

/** If two settings have the same path, the later one counts. */
export function settingAt({ settings }: RegistriesYaml, ...path: string[]): RegistriesKey | undefined {
  return settings.findLast((one) => one.isRead && one.path.join("\n") === path.join("\n"));
}

export function namesUnder({ settings }: RegistriesYaml, section: string): string[] {
  return settings.flatMap(({ path, isRead }) => (isRead && path.length === 2 && path[0] === section ? path[1]! : []));
}

export function valuesOf(setting: RegistriesKey | undefined): { text: string; line: number }[] {
  const items = setting?.value.items().filter((item) => shapeOf(item) === "text") ?? [];
  return items.map((item) => ({ text: item.text() ?? "", line: item.line }));
}
