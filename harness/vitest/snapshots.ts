import { counted } from "../evidence/counted.js";
import { snapshotClient, vitestConfig } from "./internals.js";
import { displayPath } from "./scenario-files.js";

/** A run covers only some versions, so the snapshots that it did not compare must not count as obsolete. */
export function keepSnapshots(file: string, isKept: (key: string) => boolean): void {
  const client = snapshotClient();
  for (const key of client.getSnapshotState(file).getUncheckedKeys().filter(isKept)) {
    client.skipTest(file, key.replace(/ \d+$/, ""));
  }
}

/** Snapshots are numbered as they are compared, so each round of `--repeat` needs its own copy of a file's. */
export const snapshotFileOf = (path: string, round: number): string => (round === 0 ? path : `${path}#${round}`);

/** Under `pullrig run` vitest knows only the entry file, so each scenario file's snapshots are opened here. */
export async function openSnapshots(path: string, rounds: number): Promise<void> {
  const options = vitestConfig().snapshotOptions;
  const location = await options.snapshotEnvironment.resolvePath(path);
  const snapshotEnvironment = Object.assign(Object.create(options.snapshotEnvironment), {
    resolvePath: async () => location,
  });
  for (let round = 0; round < rounds; round++) {
    await snapshotClient().setup(snapshotFileOf(path, round), { ...options, snapshotEnvironment });
  }
}

/** Writes the first round's new and updated snapshots, and says so in a line if there are any. */
export async function saveSnapshots(path: string): Promise<string | undefined> {
  keepSnapshots(path, () => true);
  const { added, updated } = await snapshotClient().finish(path);
  if (added + updated === 0) return undefined;
  return `Wrote ${counted(added + updated, "snapshot")} for ${displayPath(path)}. Check what was written, and commit it.`;
}
