// The `env` lists of containers.conf. Only that under [engine] is podman's own.
import { intendedToml } from "../../../formats/intent/toml.js";
import type { FileOnNode } from "../../../formats/node-file.js";
import { intendedVariable, type ProxyVariable } from "../../../formats/proxy-variables.js";
import { pairAt, replaceSpan, scalarsOf, tomlPairs, type TomlScalar } from "../../../formats/toml.js";
import { fetchersEnvironment, type Background, type InEffect } from "../../analysis/analysis.js";
import { addFile, replaceFile } from "../../edit/files.js";
import { setValue } from "../../edit/toml.js";
import type { Setup, SetupFile } from "../../setup.js";
import { configPath } from "../../../runtimes/podman/containers-conf.js";
import { containersFilesRead } from "./files-read.js";

export interface ListedVariable {
  name: string;
  value: string;
  variable?: ProxyVariable;
  /** Such as `engine`. */
  table: string;
  file: SetupFile;
  line: number;
  item: TomlScalar;
}

const engineList = ["engine", "env"];

function listedIn(file: SetupFile, text: FileOnNode = file): ListedVariable[] {
  const lists = tomlPairs(text).filter(({ path }) => path.at(-1) === "env");
  return lists.flatMap(({ path, value: list }) =>
    scalarsOf(list).map((item) => {
      const [, name = "", value = ""] = /^([^=]*)=?(.*)$/s.exec(item.text) ?? [];
      const table = path.slice(0, -1).join(".");
      return { name, value, variable: intendedVariable(name), table, file, line: item.line, item };
    }),
  );
}

/** The variables of every `env` list, as their author meant them. */
export function listedVariables(files: readonly SetupFile[], strays: SetupFile[] = []): ListedVariable[] {
  return [...files.filter(({ role }) => role === "containers-conf"), ...strays].flatMap((file) =>
    listedIn(file, intendedToml(file)),
  );
}

/** A later list replaces an earlier one whole. */
export function fileWithEngineList(setup: Setup): SetupFile | undefined {
  return containersFilesRead(setup).findLast((file) => pairAt(file, engineList));
}

function engineVariables(setup: Setup): ListedVariable[] {
  const file = fileWithEngineList(setup);
  return file ? listedIn(file).filter(({ table }) => table === "engine") : [];
}

/** podman takes a name from the list only if it was not started with that very name. */
export function variableInEffect(variable: ProxyVariable, background: Background): InEffect | undefined {
  const { setup } = background;
  const given = fetchersEnvironment(background);
  for (const name of [variable, variable.toLowerCase()]) {
    if (given[name]) return undefined;
    const listed = engineVariables(setup).find((one) => one.name === name);
    if (!listed?.value || name in given) continue;
    const { file, line, item, value } = listed;
    const change = (to: string): Setup =>
      replaceFile(setup, file, replaceSpan(file, item, JSON.stringify(`${name}=${to}`)));
    return { name, value, configured: { file, line, change } };
  }
  return undefined;
}

/** Adds to the list in effect, or starts one. `readsDropIns` is false for podman 3.0. */
export function addEngineVariables(setup: Setup, assignments: string[], readsDropIns: boolean): Setup | undefined {
  const items = assignments.map((assignment) => JSON.stringify(assignment)).join(", ");
  const file = fileWithEngineList(setup) ?? containersFilesRead(setup)[0];
  if (!file) {
    const path = readsDropIns ? `${configPath}.d/http-proxy.conf` : configPath;
    return addFile(setup, path, "containers-conf", ["[engine]", `env = [${items}]`]);
  }
  const list = pairAt(file, engineList)?.value;
  // The new items go first, since podman takes the first item with each name.
  const edited =
    list?.kind === "array" && list.items.length > 0
      ? replaceSpan(file, { start: list.start + 1, end: list.start + 1 }, `${items}, `)
      : setValue(file, engineList, `[${items}]`);
  return edited && replaceFile(setup, file, edited);
}
