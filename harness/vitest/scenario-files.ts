import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { UsageError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";

const builtInFolder = realpathSync(packagePath("scenarios"));
const scenarioFile = /\.scenario\.m?[jt]s$/;

/** The way from a folder to a path, if that is the folder or lies in it. */
export function inside(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return way.split(sep)[0] === ".." || isAbsolute(way) ? undefined : way;
}

/** A file's name in results: the same on every machine, and one that `pullrig run` accepts. */
export function displayPath(path: string): string {
  return (inside(builtInFolder, path) ?? inside(process.cwd(), path) ?? path).replaceAll(sep, "/");
}

async function filesUnder(path: string): Promise<string[]> {
  if (statSync(path).isFile()) {
    if (scenarioFile.test(path)) return [realpathSync(path)];
    throw new UsageError(`${path} is not a scenario file. Its name must end in .scenario.ts.`);
  }
  const { glob } = await import("tinyglobby");
  const files = await glob("**/*.scenario.{ts,mts,js,mjs}", { cwd: path, ignore: ["**/node_modules/**"] });
  return files.sort().map((file) => realpathSync(join(path, file)));
}

/** The scenario files that are now at these places. A place that has been deleted has none. */
export async function filesAt(places: readonly string[]): Promise<string[]> {
  return [...new Set((await Promise.all(places.filter(existsSync).map(filesUnder))).flat())];
}

async function placeNamedBy(argument: string): Promise<string | undefined> {
  for (const place of [resolve(argument), join(builtInFolder, argument), packagePath(argument)]) {
    if ((await filesAt([place])).length > 0) return place;
  }
  if (scenarioFile.test(argument) && argument.includes("/"))
    throw new UsageError(`There is no file ${resolve(argument)}.`);
  return undefined;
}

export interface FoundFiles {
  /** The files and folders that the arguments name, or else the folder of the built-in scenarios. */
  places: string[];
  files: string[];
  filters: string[];
}

/** Sorts the arguments of `run` or `list` into paths and filters. */
export async function findScenarioFiles(args: readonly string[]): Promise<FoundFiles> {
  const named = await Promise.all(args.map(placeNamedBy));
  const places = named.some(Boolean) ? named.flatMap((place) => place ?? []) : [builtInFolder];
  return { places, files: await filesAt(places), filters: args.filter((_, index) => !named[index]) };
}
