import { existsSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import type { Vite } from "vitest/node";
import { packagePath } from "../support/paths.js";
import { inside } from "./scenario-files.js";
import { stampOf } from "./stamps.js";

/** The stamp that each path had when it was used. */
export type Inputs = Map<string, string>;

const moduleEndings = ["", ".ts", ".mts", ".js", ".mjs", "/index.ts", "/index.js"];
const urlBesideModule = /new URL\(\s*(["'`])([^"'`$:]+)\1,\s*import\.meta\.url/g;

/** Learns from vitest's module graph which files each scenario file is made of. */
export class ModuleInputs {
  /** The modules that the present run has loaded. */
  readonly loaded: Inputs = new Map();
  /** By module, the files that it names by `new URL(…, import.meta.url)`, or may mean by an import that is missing. */
  private readonly named = new Map<string, string[]>();
  private graph?: Vite.EnvironmentModuleGraph;

  constructor(private readonly out: string) {}

  readonly plugins: Vite.Plugin[] = [
    {
      name: "pullrig:module-inputs",
      enforce: "pre",
      configureServer: ({ environments }) => void (this.graph = environments.ssr?.moduleGraph),
      load: (id) => {
        const [file = ""] = id.split("?");
        const isUsers = isAbsolute(file) && inside(packagePath("dist"), file) === undefined;
        if (isUsers && !this.loaded.has(file)) this.loaded.set(file, stampOf(file, this.out));
      },
      transform: (code, id) => {
        for (const [, , name = ""] of code.matchAll(urlBesideModule)) this.noteNamed(id, name);
      },
    },
    {
      name: "pullrig:missing-modules",
      // Only an import that nothing else has resolved comes this far.
      enforce: "post",
      resolveId: (name, importer) => {
        if (!importer || !name.startsWith(".")) return;
        for (const ending of moduleEndings) this.noteNamed(importer, name.replace(/\.m?js$/, "") + ending);
      },
    },
  ];

  /** Makes the next run read every module from the disk again. */
  forget(): void {
    this.graph?.invalidateAll();
    this.loaded.clear();
    this.named.clear();
  }

  /** The inputs of each of the files that have just run. */
  of(files: readonly string[]): Map<string, Inputs> {
    const imported = files.map((file) => this.importedBy(file));
    // The graph does not say who imported a module by a computed name, so it counts for all.
    const unclaimed = [...this.loaded.keys()].filter((module) => !imported.some((modules) => modules.has(module)));
    return new Map(files.map((file, index) => [file, this.inputsOf([...(imported[index] ?? []), ...unclaimed])]));
  }

  private noteNamed(module: string, relativePath: string): void {
    this.named.set(module, [...(this.named.get(module) ?? []), resolve(dirname(module), relativePath)]);
  }

  private importedBy(file: string): Set<string> {
    const modules = new Set(this.graph?.getModulesByFile(file));
    for (const module of modules) for (const next of module.importedModules) modules.add(next);
    return new Set([file, ...[...modules].flatMap((module) => module.file ?? [])]);
  }

  private inputsOf(modules: string[]): Inputs {
    const inputs: Inputs = new Map();
    // A scenario may write a file that it names, so the stamp is the one after the run. A folder may be its whole project.
    for (const path of modules.flatMap((module) => this.named.get(module) ?? [])) {
      if (!existsSync(`${path}/`)) inputs.set(path, stampOf(path, this.out));
    }
    for (const module of modules) {
      const stamp = this.loaded.get(module);
      if (stamp !== undefined) inputs.set(module, stamp);
    }
    return inputs;
  }
}
