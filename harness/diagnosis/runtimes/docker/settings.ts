// What daemon.json and the flags tell dockerd, and how to tell it more.
import { memberOf, readJson, type JsonFile, type JsonMember, type JsonValue } from "../../../formats/json.js";
import { asUtf8 } from "../../../formats/text.js";
import { addFile, editLine, replaceFile } from "../../edit/files.js";
import { addItem, addMember, lineOf, replacing, withSplices } from "../../edit/json.js";
import type { Setup, SetupFile } from "../../setup.js";
import { flagsOf, type Flag } from "./command-line.js";
import { keyMeantBy, type ListKey } from "./keys.js";
import { configPath } from "./places.js";

export type Config = JsonFile & { file: SetupFile };

/** One value, where it stands, and how to give it another. */
export interface DaemonSetting {
  value: string;
  file: SetupFile;
  line: number;
  changed(value: string): SetupFile;
}

export function readConfig(file: SetupFile): Config {
  return { ...readJson({ ...file, content: asUtf8(file.content) }), file };
}

export function configPathOf(files: readonly SetupFile[]): string {
  return flagsOf(files).findLast(({ key }) => key === "config-file")?.value ?? configPath;
}

export function configOf(files: readonly SetupFile[]): Config | undefined {
  const wanted = configPathOf(files);
  const file = files.find(({ path, role }) => path === wanted && role === "daemon-json");
  return file && readConfig(file);
}

/** Lists an object's members at every depth. */
export function membersIn({ members }: JsonValue): JsonMember[] {
  return members.flatMap((member) => [member, ...membersIn(member.value)]);
}

function stringsIn(file: SetupFile, value: JsonValue): DaemonSetting[] {
  return [value, ...value.items]
    .filter(({ kind, text }) => kind === "string" && text !== "")
    .map((one) => ({
      value: one.text,
      file,
      line: lineOf(file, one),
      changed: (to) => withSplices(file, [replacing(one, to)]),
    }));
}

function settingOfFlag({ value, file, line }: Flag): DaemonSetting {
  return { value, file, line, changed: (to) => editLine(file, line, (text) => text.replace(value, () => to)) };
}

/** The values that dockerd gets for a key. */
export function settingsInEffect(files: readonly SetupFile[], key: string): DaemonSetting[] {
  const config = configOf(files);
  const parent = key.endsWith("-proxy") ? memberOf(config?.root, "proxies")?.value : config?.root;
  const member = memberOf(parent, key);
  const flags = flagsOf(files).filter((flag) => flag.key === key && flag.value);
  return [...(config && member ? stringsIn(config.file, member.value) : []), ...flags.map(settingOfFlag)];
}

/** The values that were meant for a key, under whatever spelling and at whatever depth. */
export function settingsMeant(config: Config | undefined, key: string): DaemonSetting[] {
  if (!config) return [];
  const members = membersIn(config.root).filter((member) => keyMeantBy(member.key.text) === key);
  return members.flatMap(({ value }) => stringsIn(config.file, value));
}

/** A list that is given by flags grows by a flag, since dockerd refuses to have it both ways. */
export function addToList(setup: Setup, key: ListKey, item: string): Setup {
  const flag = flagsOf(setup.files).findLast((one) => one.key === key);
  if (flag) return replaceFile(setup, flag.file, settingOfFlag(flag).changed(`${flag.value} ${flag.name}=${item}`));
  const config = configOf(setup.files);
  if (!config) return addFile(setup, configPath, "daemon-json", ["{", `  "${key}": [${JSON.stringify(item)}]`, "}"]);
  const { file, root } = config;
  if (config.tokens.length === 0)
    return replaceFile(setup, file, withSplices(file, [replacing(root, { [key]: [item] })]));
  const list = memberOf(root, key)?.value;
  if (!list) return replaceFile(setup, file, addMember(file, root, key, [item]));
  const edited = list.kind === "array" ? addItem(file, list, item) : withSplices(file, [replacing(list, [item])]);
  return replaceFile(setup, file, edited);
}
