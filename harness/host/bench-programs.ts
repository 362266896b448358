import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { privatePaths } from "../engine/private/paths.js";
import { programFolders } from "../engine/private/programs.js";

/** The proxies that the benchmark compares ours with, and their Debian packages. */
export const benchPackages = { squid: "squid", tinyproxy: "tinyproxy-bin" } as const;
export type BenchProgram = keyof typeof benchPackages;

/** Setup unpacks them here. Installed, Squid would bring a service, cron and often a newer Perl. */
export function benchFolder(): string {
  return join(dirname(privatePaths().programs), "bench-programs");
}

export function findBenchProgram(name: BenchProgram): string | undefined {
  const unpacked = ["usr/sbin", "usr/bin"].map((folder) => join(benchFolder(), folder));
  return [...unpacked, ...programFolders()].map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export function hasBenchPrograms(): boolean {
  return (Object.keys(benchPackages) as BenchProgram[]).every(findBenchProgram);
}
