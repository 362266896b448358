// Times `pullrig run` against the same tests written by hand, and against the floor, on one engine and the same images.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { acquireEngine, type Engine } from "../../harness/engine/connect.js";
import { containerNameOf } from "../../harness/engine/container.js";
import { privatePaths } from "../../harness/engine/private/paths.js";
import { parseColumns } from "../../harness/lab/columns.js";
import { packagePath } from "../../harness/support/paths.js";
import { certificateFor } from "../../proxy/certificates.js";
import { bareNodes, withRig } from "../rig/bare-nodes.js";
import { inTemporaryFolder, timeNode, timeRun } from "../rig/command.js";
import { figure, inTurns } from "../rig/figures.js";
import type { Settings } from "../settings.js";
import { markdownTable } from "../table.js";
import type { Fixtures } from "./by-hand.js";

const label = "1.7";
const peersConcurrency = 6;

const scenarioFile = (count: number): string => `import { expect, scenario } from "pullrig";

for (let number = 1; number <= ${count}; number++) {
  scenario(\`pull \${number} goes through the proxy\`, async ({ lab }) => {
    const image = await lab.publish("quay.io/acme/app:1");
    const node = await lab.node();
    await node.useProxy();
    expect(await node.pull(image)).toSucceed({ via: "proxy" });
  });
}
`;

const peersConfig = {
  test: {
    dir: packagePath("bench/peer"),
    include: ["by-hand.ts"],
    maxConcurrency: peersConcurrency,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
};

/** Takes the test image out of a lab's registry, so that both contenders pull the same bytes. */
function makeFixtures(folder: string): Promise<Omit<Fixtures, "tests">> {
  const [column] = parseColumns(label);
  return withRig((rig) =>
    rig.withLab(column!, async (lab, state) => {
      await lab.publish("quay.io/acme/app:1", { byDigest: true });
      const registry = (await rig.engine()).docker.getContainer(containerNameOf(rig.runId, "registry"));
      // The engine cannot pack a tmpfs.
      const copy = await registry.exec({
        Cmd: ["cp", "-r", "/var/lib/docker-registry", "/storage"],
        AttachStdout: true,
      });
      await once((await copy.start({})).resume(), "end");
      const storage = join(folder, "storage.tar");
      await writeFile(storage, await registry.getArchive({ path: "/storage" }));

      const [node, gateway, registryImage] = await Promise.all(
        [column!.image, { kind: "gateway" as const }, { kind: "registry" as const }].map((spec) => rig.image(spec)),
      );
      return {
        images: { node: node!.tag, gateway: gateway!.tag, registry: registryImage!.tag },
        storage,
        repository: `${state.id}/${lab.addressOf("quay.io")}/acme/app`,
        ca: state.shared.authority.cert,
        ...(await certificateFor(state.shared.authority, "registry.test")),
      };
    }),
  );
}

async function timePeer(folder: string, { kind }: Engine): Promise<number> {
  // Ryuk's image cannot be had offline, and the peer is faster without it.
  const env: NodeJS.ProcessEnv = { TESTCONTAINERS_RYUK_DISABLED: "true", TESTCONTAINERS_HOST_OVERRIDE: "localhost" };
  if (kind === "private") env.DOCKER_HOST = `unix://${privatePaths().dockerSocket}`;
  return (await timeNode([packagePath("node_modules/vitest/vitest.mjs"), "run"], { cwd: folder, env })).seconds;
}

export async function benchPeer({ rounds = 5 }: Settings): Promise<void> {
  // A private engine would otherwise start and stop with each run.
  const engine = await acquireEngine();
  const measure = async (folder: string): Promise<string[][]> => {
    const fixtures = await makeFixtures(folder);
    writeFileSync(join(folder, "vitest.config.mjs"), `export default ${JSON.stringify(peersConfig)};`);
    const rows = [];
    for (const tests of [1, 20]) {
      console.error(`Measuring: ${tests} of each, in turns`);
      writeFileSync(join(folder, "fixtures.json"), JSON.stringify({ ...fixtures, tests }));
      writeFileSync(join(folder, "pulls.scenario.ts"), scenarioFile(tests));
      const [ours = NaN, peer = NaN, floor = NaN] = await inTurns(rounds, [
        async () => (await timeRun(["pulls.scenario.ts", "--containerd", label], { cwd: folder })).seconds,
        () => timePeer(folder, engine),
        () => withRig((rig) => bareNodes(rig, Array<string>(tests).fill(label))),
      ]);
      const ratios = [peer / ours, ours / floor].map((ratio) => ratio.toFixed(2));
      rows.push([String(tests), ...[ours, peer, floor].map(figure), ...ratios]);
    }
    return rows;
  };
  const rows = await inTemporaryFolder(measure).finally(() => engine.release());
  const head = ["Scenarios", "pullrig (s)", "By hand (s)", "Floor (s)", "By hand ÷ pullrig", "pullrig ÷ floor"];
  console.log(markdownTable(head, rows));
}
