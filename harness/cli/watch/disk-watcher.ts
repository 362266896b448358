import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { watch, type FSWatcher } from "chokidar";
import { messageOf } from "../../support/errors.js";
import { logText } from "../../evidence/log-text.js";
import { inside } from "../../vitest/scenario-files.js";
import { isNeverEdited } from "../../vitest/stamps.js";

/** An editor's save is several writes, or a write and a rename, within this time. */
const quietMs = 20;

/** Says when something may have changed at the given paths. What has changed is for their stamps to say. */
export class DiskWatcher {
  private watcher?: FSWatcher;
  private paths: string[] = [];
  private quiet?: NodeJS.Timeout;

  constructor(
    private readonly out: string,
    private readonly onChange: () => void,
  ) {}

  /** Watches these files and folders from now on, whether or not they exist. The caller then looks for itself once. */
  async watchOnly(wanted: Iterable<string>): Promise<void> {
    const paths = [...new Set(wanted)].sort();
    if (isDeepStrictEqual(paths, this.paths)) return;
    this.paths = paths;
    await this.close();
    const leadsToWanted = (path: string): boolean => paths.some((one) => inside(path, one) !== undefined);
    const watcher = (this.watcher = watch(paths, {
      ignoreInitial: true,
      ignorePermissionErrors: true,
      ignored: (path) => (path === this.out || isNeverEdited(basename(path))) && !leadsToWanted(path),
    }));
    watcher.on("all", () => {
      clearTimeout(this.quiet);
      this.quiet = setTimeout(this.onChange, quietMs);
    });
    watcher.on("error", (error) => console.error(logText(`pullrig: Some edits may go unseen: ${messageOf(error)}`)));
    await new Promise<void>((resolve) => watcher.once("ready", resolve));
  }

  async close(): Promise<void> {
    clearTimeout(this.quiet);
    await this.watcher?.close();
  }
}
