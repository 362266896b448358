// A step succeeds only if it worked, and what the scenario's own programs do wrong is never a rig error.
import { GenericContainer } from "testcontainers";
import { describe, expect, test } from "vitest";
import { RigError, UsageError } from "../harness/support/errors.js";
import { sharedRig } from "./testing/lab.js";

const { rig, withLab } = sharedRig();
const shells = ["root", "login", "sudo", "sudo -E"];

describe("a command", () => {
  test("has pipefail and its cwd in every shell, and is refused if it would run as something else", () =>
    withLab(async (lab) => {
      const node = await lab.node();
      for (const as of shells) {
        expect(await node.run("pwd; (exit 7) | sh", { as, cwd: "/etc" })).toMatchObject({
          exitStatus: 7,
          stdout: "/etc\n",
        });
      }
      expect(await node.run(["pwd"], { cwd: "/nowhere" })).toFailWith("unknown", { message: "/nowhere" });
      expect((await node.run(["setsid", "false"])).exitStatus).toBe(1);
      expect((await node.run(["env"])).stdout.match(/^\w+/gm).sort()).toEqual(["HOME", "LOGNAME", "PATH", "USER"]);

      for (const [call, words] of [
        [() => node.run(" "), "empty command"],
        [() => node.run([], { env: { A: "b" } }), "empty command"],
        [() => node.run(["test", "-z", undefined]), "Is one undefined?"],
        [() => node.run("true", { env: { HTTPS_PROXY: undefined } }), '"HTTPS_PROXY" in env has no text'],
        [() => node.run("true", { cwd: "etc" }), "absolute path"],
        [() => node.trust("/etc/ssl/my-ca.pem"), "text of a certificate"],
        [() => node.runContainer("quay.io/acme/app:1", { command: "true" }), "list of words"],
        [() => node.pull("quay.io/acme/app:1", { local: true }), "Only ctr"],
      ]) {
        await expect(call()).rejects.toMatchObject({ name: UsageError.name, message: expect.stringContaining(words) });
      }
    }));

  test("that passes its deadline fails with its output so far, and only its own processes are ended", () =>
    withLab(async (lab, state) => {
      const node = await lab.node();
      await node.run("sleep 500 &");
      const hang = "(sleep 600 &); setsid sleep 600 & trap '' TERM; echo so far; timeout 700 sleep 600";
      const steps = await Promise.all(["root", "sudo"].map((as) => node.run(hang, { as, deadline: "4s" })));
      for (const step of steps) expect(step).toFailWith("deadline", { message: "so far" });
      expect((await node.run("pgrep --list-full --exact sleep | cut -d ' ' -f 2-")).stdout).toBe("sleep 500\n");

      await node.waitFor("nothing", "true");
      const waiting = node.waitFor("my service", "echo not yet; false | cat", { deadline: "2s" });
      await expect(waiting).rejects.toThrow(/^Waited 2 s for my service.*not yet/s);
      expect(state.steps.filter(({ action }) => action === "wait")).toMatchObject([{ failure: "deadline" }]);
      expect(state.watchdog.error).toBeUndefined();
    }));

  test("in an attached container has pipefail, cwd and a deadline too", () =>
    withLab(async (lab) => {
      const { tag } = await rig.image({ kind: "gateway" });
      const app = await lab.attach(new GenericContainer(tag).withEntrypoint(["sleep", "infinity"]));
      expect(await app.run("pwd; (exit 7) | sh", { cwd: "/etc" })).toMatchObject({ exitStatus: 7, stdout: "/etc\n" });
      const hang = "sleep 600 & echo $! >/tmp/pid; echo so far; wait";
      expect(await app.run(hang, { deadline: "3s" })).toFailWith("deadline", { message: "so far" });
      expect((await app.run("cat /proc/$(cat /tmp/pid)/cmdline")).stdout).toBe("");
    }));

  test("that is late because its node is frozen is a rig error", async () => {
    const run = withLab(async (lab, state) => {
      const node = await lab.node();
      const container = (await rig.engine()).docker.getContainer(state.machines.booted[0].containerId);
      let paused;
      state.showOutput = () => (paused ??= container.pause());
      await node.run("echo begun; sleep 600", { deadline: "3s" }).finally(() => container.unpause());
    });
    await expect(run).rejects.toThrow(RigError);
    await expect(run).rejects.toThrow("to end a command that had passed its deadline");
  });
});

test("a unit that hangs or is skipped has failed, and one that has run and ended has not", () =>
  withLab(async (lab) => {
    const node = await lab.node();
    const oneshot = (line) => `[Service]\nType=oneshot\nExecStart=/bin/sh -c '${line}'\n`;
    await node.unit("hangs", oneshot("echo so far; sleep 600"));
    const hung = await node.start("hangs", { deadline: "5s" });
    expect(hung).toFailWith("deadline", { message: "so far" });
    expect(hung.status.state).toBe("activating");
    await node.waitFor("its processes to be gone", "! pgrep --exact sleep");

    await node.unit("guarded", `[Unit]\nConditionPathExists=/ready\n${oneshot("true")}`);
    expect(await node.restart("guarded")).toFailWith("unit-skipped");
    await node.write("/ready", "");
    expect(await node.restart("guarded")).toSucceed();
  }));

test("a pull or a container that hangs fails at its deadline, and a stopped daemon is no rig error", () =>
  withLab(async (lab, state) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const inside = await lab.publish("registry.corp.test/app:1", { internal: true });
    const node = await lab.node({ egress: "drop" });
    expect(await node.pull(inside, { client: "ctr" })).toSucceed();
    const hung = [node.pull(image, { deadline: "2s" }), node.pull(image, { client: "ctr", deadline: "2s" })];
    for (const pull of await Promise.all(hung)) expect(pull).toFailWith("deadline");
    expect(await node.pull(image, { clientTimeout: "1s", deadline: "1m" })).toFailWith("client-timeout");
    expect(await node.runContainer(inside, { deadline: "4s" })).toFailWith("deadline");
    expect(await node.containers()).toEqual([]);

    await node.write("/usr/local/bin/ctr", '#!/bin/sh\nexec /usr/bin/ctr --connect-timeout 1s "$@"\n', { mode: 0o755 });
    expect(await node.stop("containerd")).toSucceed();
    await expect(node.images()).rejects.toThrow('containerd on "node" could not be asked');
    expect(state.watchdog.error).toBeUndefined();
  }));

test.for(["1.7", "2.1"])("on %s, a sandbox that did not start has failed, unless only its image matters", (version) =>
  withLab(async (lab) => {
    const pause = await lab.publish("registry.corp.test/pause:1", { internal: true });
    const node = await lab.node();
    await node.config(`version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nsandbox_image = "${pause}"\n`);
    await node.write("/usr/local/sbin/runc", "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    expect(await node.restart("containerd")).toSucceed();

    expect(await node.sandbox({ imageOnly: true })).toMatchObject({ ok: true, started: false, route: "direct" });
    const sandbox = await node.sandbox();
    expect(sandbox).toFailWith("sandbox-not-started");
    expect(() => expect(sandbox).toSucceed()).toThrow("imageOnly: true");
  }, version),
);

test.for(["1.7", "2.1"])("on %s, ctr's pull of an image for another platform is a failed step", (version) =>
  withLab(async (lab) => {
    const image = await lab.publish("registry.corp.test/app:1", { internal: true });
    const node = await lab.node();
    expect(await node.pull(image, { client: "ctr" })).toSucceed();
    const foreign = await lab.publish("registry.corp.test/foreign:1", { platform: "linux/s390x" });
    const pull = await node.pull(foreign, { client: "ctr" });
    // On 2.1, ctr exits with 0.
    if (version === "2.1") expect(pull).toFailWith("image-missing");
    else expect(pull).toFailWith("wrong-platform");
    expect(await node.pull(image, { client: "ctr" })).toSucceed();
    expect((await node.images()).map(({ name }) => name)).toEqual([image]);
  }, version),
);

test("a program that says it is ready and then fails, with no wait between, has not started", () =>
  withLab(async (lab) => {
    const node = await lab.node();
    const sayReady = 'socket S, 1, 2, 0; send S, "READY=1", 0, pack "S Z108", 1, $ENV{NOTIFY_SOCKET};';
    await node.write("/opt/dies", `${sayReady} 1 for 1 .. 2e6; exit 3;`);
    await node.write("/opt/stays", `${sayReady} sleep;`);
    for (const name of ["dies", "stays"])
      await node.unit(name, `[Service]\nType=notify\nExecStart=/usr/bin/perl /opt/${name}\n`);
    expect(await node.start("dies")).toMatchObject({ ok: false, exitStatus: 3 });
    expect(await node.start("stays")).toSucceed();
  }));
