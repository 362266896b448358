import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { UsageError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";

const builtInFolder = realpathSync(packagePath("scenarios"));
const scenarioFile = /\.scenario\.m?[jt]s$/;

function inside(folder: string, path: string): string | undefined {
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

async function filesNamedBy(argument: string): Promise<string[] | undefined> {
  const places = [resolve(argument), join(builtInFolder, argument), packagePath(argument)].filter(existsSync);
  for (const place of places) {
    const files = await filesUnder(place);
    if (files.length > 0) return files;
  }
  if (scenarioFile.test(argument) && argument.includes("/"))
    throw new UsageError(`There is no file ${resolve(argument)}.`);
  return undefined;
}

/** Sorts the arguments of `run` or `list` into files and filters. With no path among them, the files are the built-in ones. */
export async function findScenarioFiles(args: readonly string[]): Promise<{ files: string[]; filters: string[] }> {
  const named = await Promise.all(args.map(filesNamedBy));
  const files = [...new Set(named.flatMap((found) => found ?? []))];
  return {
    files: files.length > 0 ? files : await filesUnder(builtInFolder),
    filters: args.filter((_, index) => !named[index]),
  };
}
