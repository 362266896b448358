import { expect, test } from "vitest";
import { redactStep } from "../harness/evidence/redact-cell.js";
import { sharedRig } from "./testing/lab.js";

const { withLab } = sharedRig();

test("a step records what ran, with which variables and shell, and after which files", () =>
  withLab(async (lab) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const node = await lab.node({ egress: "reject" });
    await node.write("/etc/one", "1");
    const reloaded = await node.restart("containerd");
    await node.write("/etc/one", "2");
    const restarted = await node.restart("containerd", { reload: false });
    expect(reloaded.commands.map((words) => words.join(" "))).toEqual([
      "systemctl daemon-reload",
      "systemctl restart containerd.service",
    ]);
    expect(restarted.commands.map((words) => words.join(" "))).toEqual([
      "systemctl reset-failed containerd.service",
      "systemctl restart containerd.service",
    ]);
    expect([reloaded.filesBefore, restarted.filesBefore]).toEqual([1, 2]);

    expect(await node.run("echo $A", { env: { A: "b c" }, as: "sudo -E" })).toMatchObject({
      commands: [["bash", "-o", "pipefail", "-c", "echo $A"]],
      env: ["A=b c"],
      as: "sudo -E",
      stdout: "b c\n",
    });
    expect(await node.pull(image, { client: "ctr", clientTimeout: 30_000, args: ["--all-platforms"] })).toMatchObject({
      commands: [["ctr", "--timeout", "30000ms", "image", "pull", "--all-platforms", image]],
      env: undefined,
      as: "root",
    });
    expect(await node.pull(image, { login: { user: "alice", password: "Zr4plover" } })).toMatchObject({
      call: "CRI PullImage, with the credentials of alice",
      commands: undefined,
      as: undefined,
    });
    expect((await node.sandbox()).call).toBe("CRI RunPodSandbox");
  }));

test("a password in env, args or login is masked whole, whatever its characters", () =>
  withLab(async (lab, state) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const node = await lab.node({ egress: "reject" });
    const env = {
      HTTPS_PROXY: "http://bob:PLANTED1@127.0.0.1:1",
      DB_PASSWORD: "it's PLANTED2",
      status: "token=PLANTED3",
    };
    await node.run("true", { env });
    await node.pull(image, { client: "ctr", args: ["--user", "carol:say 'PLANTED4"] });
    await node.pull(image, { client: "ctr", login: { user: "dave", password: 'a"b PLANTED5' } });
    await node.pull(image, { client: "ctr", login: { user: "erin", password: "Q7z" } });
    await node.pull(image, { env: { API_TOKEN: "PLANTED6" } });

    const shown = state.steps.map((step) => redactStep(step, state.redactor));
    expect(JSON.stringify(shown)).not.toMatch(/PLANTED|Q7z/);
    expect(shown[0].env).toEqual(["HTTPS_PROXY=http://bob:***@127.0.0.1:1", "DB_PASSWORD=***", "status=token=***"]);
    expect(shown.slice(1, 4).map(({ commands }) => commands[0][4])).toEqual(["carol:***", "dave:***", "***"]);
  }));
