import { project, scenarioFile, startPullrig } from "./cli.js";

/** It says "dialling" once the node has a SYN under way, and would pass after 30 s. */
export const waitsForTimeout = `
  scenario("times out", async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const node = await lab.node();
    const pull = node.pull(image).catch(() => undefined);
    await node.run("until ss -Ht state syn-sent | grep -q .; do sleep 0.05; done");
    console.log("dialling");
    // Even a scenario that swallows the error must not pass.
    const outcome = await pull;
    if (outcome) expect(outcome).toFailWith("dial-timeout");
  });`;

export const pullsDirectly = `
  scenario("pulls", async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    expect(await (await lab.node({ egress: "open" })).pull(image)).toSucceed({ via: "direct" });
  });`;

export function startOnOneVersion(context, scenarios, env = {}) {
  const cwd = project(context, { "own.scenario.ts": scenarioFile(scenarios) });
  const run = startPullrig(["run", "own.scenario.ts", "--containerd", "1.7"], { cwd, env });
  context.onTestFinished(() => void run.child.kill("SIGKILL"));
  return { cwd, run };
}

export async function startDialling(context) {
  const started = startOnOneVersion(context, waitsForTimeout);
  await started.run.printed("dialling");
  return started;
}
