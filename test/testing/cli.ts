import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { pollFor } from "../../harness/support/deadline.js";
import { packagePath } from "../../harness/support/paths.js";

/** The variables of a user's own shell. In CI, pullrig refuses `scenario.only` and writes no snapshot. */
export const notInCi = { CI: "", GITHUB_ACTIONS: "" };

/** A folder outside the checkout with these files in it, removed when the test ends. */
export function project({ onTestFinished }, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pullrig-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function scenarioFile(body) {
  return `import { expect, scenario } from "pullrig";\n${body}`;
}

/** Starts the real command. `output` holds both streams so far. */
export function startPullrig(args, { cwd, env = {}, command = [process.execPath, packagePath("bin/pullrig.js")] }) {
  const ownEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("VITEST")));
  const child = spawn(command[0], [...command.slice(1), ...args], { cwd, env: { ...ownEnv, ...env } });
  const run = {
    child,
    output: "",
    ended: once(child, "close").then(([status]) => ({ status, output: run.output })),
    printed: (text) => pollFor(300, `the run to print "${text}"`, async () => run.output.includes(text)),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (run.output += chunk));
  return run;
}

export function pullrig(args, options) {
  return startPullrig(args, options).ended;
}

/** `pullrig proxy` on a free port, until the test ends. */
export async function startProxyCommand(...args) {
  const run = startPullrig(["proxy", "--listen", "0", ...args], {});
  onTestFinished(() => void run.child.kill());
  await run.printed("Ctrl-C");
  return { run, proxy: { port: Number(/Listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(run.output)[1]) } };
}

export function resultsIn(folder, out = "pullrig-results") {
  return JSON.parse(readFileSync(join(folder, out, "results.json"), "utf8"));
}

/** What the process with this id owns on the engine. */
export async function ownedBy({ docker }, pid) {
  const filters = { label: [`pullrig.owner.pid=${pid}`] };
  return {
    containers: await docker.listContainers({ all: true, filters }),
    networks: await docker.listNetworks({ filters }),
  };
}
