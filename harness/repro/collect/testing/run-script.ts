import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { collectScript } from "../index.js";

/** Runs the script on a root with these files, and gives the archive's files by their path on the node. */
export function collectFrom(files) {
  const folder = mkdtempSync(join(tmpdir(), "pullrig-collect-"));
  try {
    const root = join(folder, "the root");
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(root + path), { recursive: true });
      writeFileSync(root + path, content);
    }
    const env = { PATH: process.env.PATH, PULLRIG_ROOT: root, TMPDIR: folder };
    const run = spawnSync("sh", ["-s", "out.tar.gz"], { input: collectScript(), cwd: folder, env, encoding: "utf8" });
    if (run.status !== 0) throw new Error(run.stderr);
    const left = readdirSync(folder).sort();
    execFileSync("tar", ["-xzf", "out.tar.gz"], { cwd: folder });
    const top = join(folder, "node");
    const paths = readdirSync(top, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    return { left, packed: Object.fromEntries(paths.map((path) => [`/${relative(top, path)}`, readFileSync(path)])) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
