import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Node } from "../../../harness/lab/index.js";
import { inTemporaryFolder } from "../../rig/command.js";

/** A node has no `patch`, so this machine's mends a copy of the files. Gives its complaint, if it refuses. */
export function applyDiff(node: Node, diff: string): Promise<string | undefined> {
  const named = diff.matchAll(/^(?:--- a|\+\+\+ b|rename (?:from|to) )\/?(\S+)/gm);
  const paths = new Set([...named].map(([, path]) => `/${path}`));
  return inTemporaryFolder(async (root) => {
    for (const path of paths) {
      const copy = join(root, path);
      mkdirSync(dirname(copy), { recursive: true });
      // patch refuses a link whatever it leads to, so the copy's leads nowhere.
      if ((await node.run(["test", "-L", path])).ok) symlinkSync("elsewhere", copy);
      else if ((await node.run(["test", "-e", path])).ok) writeFileSync(copy, await node.readBytes(path));
    }
    const patch = spawnSync("patch", ["-p1", "--batch", "--fuzz=0"], { cwd: root, input: diff, encoding: "utf8" });
    if (patch.error) throw patch.error;
    if (patch.status !== 0) return patch.stdout + patch.stderr;
    for (const path of paths) {
      if (existsSync(join(root, path))) await node.write(path, readFileSync(join(root, path)));
      else await node.run(["rm", "-f", path]);
    }
    return undefined;
  });
}
