import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../../harness/support/errors.js";
import { packagePath } from "../../harness/support/paths.js";
import { inTemporaryFolder, timeCommand } from "./command.js";

export const releaseCommit = "ee758a6";

/** Gives `work` a folder with the release built in it: `checkout`, or else a temporary one. */
export function withReleasedCode<T>(checkout: string | undefined, work: (folder: string) => Promise<T>): Promise<T> {
  if (checkout !== undefined) {
    if (existsSync(join(checkout, "dist/harness/cli/main.js"))) return work(resolve(checkout));
    throw new UsageError(`${checkout} is not a built checkout. Check out ${releaseCommit} there, and run \`npm ci\`.`);
  }
  return inTemporaryFolder(async (folder) => {
    console.error(`Building ${releaseCommit} in ${folder}`);
    const options = { cwd: folder, echo: true };
    await timeCommand("git", ["clone", "--quiet", "--shared", "--no-checkout", packagePath(), "."], options);
    await timeCommand("git", ["checkout", "--quiet", releaseCommit], options);
    await timeCommand("npm", ["ci"], options);
    return work(folder);
  });
}
