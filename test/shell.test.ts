import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, expect, test } from "vitest";
import { pollFor } from "../harness/support/deadline.js";
import { acquireEngine } from "../harness/engine/connect.js";
import { packagePath } from "../harness/support/paths.js";
import { shellWords } from "../harness/support/shell-words.js";
import { ownedBy, project, pullrig } from "./testing/cli.js";
import { needs, skipWithout } from "./testing/host-needs.js";

const engine = await acquireEngine();
afterAll(() => engine.release());

test.concurrent("in a terminal, the lab is up until the shell is left", async (context) => {
  skipWithout(context, needs.script);
  const command = shellWords([
    process.execPath,
    packagePath("bin/pullrig.js"),
    "shell",
    "1b the same",
    "--containerd",
    "2.1",
  ]);
  // script(1) gives the command a real pseudo-terminal.
  const terminal = spawn("script", [
    "--quiet",
    "--return",
    "--command",
    `stty cols 101 rows 33; echo pid $$; exec ${command}`,
    "/dev/null",
  ]);
  let screen = "";
  terminal.stdout.on("data", (chunk) => (screen += chunk));
  const shown = (text) => pollFor(120, `"${text}" on the screen`, async () => screen.includes(text));

  await shown("root@node:~#");
  expect(screen).toContain("ctr image pull rocks.canonical.com:443/cdk/calico/node:v3.6.1");
  const pid = /pid (\d+)/.exec(screen)[1];

  // Ctrl-C is for the node's command, not for pullrig.
  terminal.stdin.write("sh -c 'echo wait$((1+1)); exec sleep 600'\r");
  await shown("wait2");
  terminal.stdin.write("\x03");
  await shown("^C");
  terminal.stdin.write(
    "ctr image pull rocks.canonical.com:443/cdk/calico/node:v3.6.1 >/dev/null; echo pull=$? size=$(stty size)\r",
  );
  await shown("pull=0 size=33 101");
  expect((await ownedBy(engine, pid)).containers).toHaveLength(3);

  terminal.stdin.write("exit\r");
  expect(await once(terminal, "close")).toEqual([0, null]);
  expect(await ownedBy(engine, pid)).toEqual({ containers: [], networks: [] });
});

test.concurrent("a choice of several scenarios is exit 2", async (context) => {
  expect(await pullrig(["shell", "2g"], { cwd: project(context) })).toEqual({
    status: 2,
    output: expect.stringContaining("2 scenarios match"),
  });
});
