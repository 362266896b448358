import { intendedVariable } from "../../formats/proxy-variables.js";
import type { Written } from "../match/spelling.js";
import { writtenInFile } from "../match/written.js";
import { runtimesFolder } from "../places.js";
import type { Setup } from "../setup.js";

/** The proxies that a config of the runtime's, or a stray that was meant as one, has under any key that names a proxy. */
export function proxiesInConfigs({ files }: Pick<Setup, "files">): Written[] {
  return files
    .filter(({ role, path, mayAffectPull }) =>
      role === "stray"
        ? mayAffectPull && runtimesFolder.test(path)
        : role !== "client-config" && role !== "daemon-json",
    )
    .flatMap(writtenInFile)
    .filter(
      ({ path, value = "" }) => /^HTTP/.test(intendedVariable(path.at(-1) ?? "") ?? "") && /^https?:/.test(value),
    );
}
