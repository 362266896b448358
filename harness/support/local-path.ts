import { AsyncLocalStorage } from "node:async_hooks";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const listeners = new AsyncLocalStorage<(path: string) => void>();

/** Runs `work`. `listener` hears the absolute path of each file or folder that it hands to a lab, before that is read. */
export function hearingLocalPaths<T>(listener: (path: string) => void, work: () => T): T {
  return listeners.run(listener, work);
}

/** The path of a file or folder of the user's. The lab reads none without this call, so that `--watch` knows them all. */
export function localPath(given: string | URL): string {
  const path = given instanceof URL ? fileURLToPath(given) : given;
  listeners.getStore()?.(resolve(path));
  return path;
}
