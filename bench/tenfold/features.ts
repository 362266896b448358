import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { RigError } from "../../harness/support/errors.js";
import { packagePath } from "../../harness/support/paths.js";
import { pullrig, timeCommand, timeNode } from "../rig/command.js";
import {
  brokenNode,
  crowdedNode,
  filesOf,
  image,
  journal,
  resultFiles,
  savedImage,
  scenarioFile,
  tarball,
  times,
  unrelatedFiles,
  type Files,
} from "./inputs.js";

export interface Feature {
  name: string;
  /** The small input's size. A feature that takes no input has none. */
  size?: number;
  /** They are written to an empty project before the clock starts. */
  files?(size: number, project: string): Files;
  use: (project: string, size: number) => Promise<unknown>;
  /** It is removed from the engine afterwards. */
  addsImage?: string;
}

// The cache of listings is keyed by path, so a new project always compiles its scenarios.
const node = (args: string[], exitStatus?: number) => (cwd: string) =>
  timeNode(args, { cwd, exitStatus, env: { PULLRIG_CONTAINERD: "1.7" } });
const command = (...args: string[]): Feature["use"] => node([pullrig, ...args]);
const run = (...flags: string[]): Feature["use"] => command("run", ".", "--containerd", "1.7", ...flags);
const explain = command("explain", "node.tar.gz", "--image", image);
const saveImages = command("images", "save", "lab.tar", "--containerd", "1.7");

const addedImage = "tenfold.test/app:1";
const onePull = `await lab.publish("${image}");
  const node = await lab.node();
  await node.useProxy();
  expect(await node.pull("${image}")).toSucceed({ via: "proxy" });`;
const scenarioFiles = (each: number) => (size: number) =>
  filesOf(size / each, (index) => ({ [`${index}.scenario.ts`]: scenarioFile(onePull, index, each) }));
const onANode = (body: string) => (size: number) => ({
  "one.scenario.ts": scenarioFile(`const node = await lab.node();\n${body}`, size),
});
const archiveOf = (files: (size: number) => Files) => (size: number, project: string) => ({
  "node.tar.gz": tarball(project, files(size)),
});

/** Only the last rule matches, and all traffic stays on loopback. */
async function requestThroughProxy(_project: string, size: number): Promise<void> {
  const server = createServer((_request, response) => response.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const target = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const rules = [...times(size, (index) => `.team${index}.test`), target].flatMap((rule) => ["--allow", rule]);
  const proxy = spawn(process.execPath, [pullrig, "proxy", "--listen", "0", ...rules], {
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ["ignore", "ignore", "pipe"],
  });
  try {
    const lines = createInterface(proxy.stderr);
    const [first] = (await once(lines, "line", { signal: AbortSignal.timeout(30_000) })) as [string];
    const { port } = new URL(first.replace("Listening on ", ""));
    for (let index = 0; index < size; index++) {
      const status = await new Promise((resolve, reject) => {
        const request = { host: "127.0.0.1", port, path: `http://${target}/${index}` };
        get(request, (response) => resolve(response.resume().statusCode)).on("error", reject);
      });
      if (status !== 200) throw new RigError(`The proxy answered ${String(status)}.`);
    }
  } finally {
    proxy.kill();
    server.close().closeAllConnections();
  }
}

export const features: Feature[] = [
  { name: "An empty Node.js", use: node(["--eval", ""]) },
  { name: "`--help`", use: command("--help") },
  { name: "`collect`", use: command("collect") },
  { name: "`doctor`", use: command("doctor") },
  { name: "`images list`", use: command("images", "list") },
  { name: "`images build` with nothing missing", use: command("images", "build", "--containerd", "1.7") },
  { name: "`images save` for one version", use: saveImages },
  {
    name: "`images save`, and then `images load`",
    use: (project, size) => saveImages(project, size).then(() => command("images", "load", "lab.tar")(project, size)),
  },
  {
    name: "`images add`: files in an image",
    size: 2000,
    files: (size, project) => ({ "image.tar": savedImage(project, addedImage, unrelatedFiles(size)) }),
    use: command("images", "add", "image.tar"),
    addsImage: addedImage,
  },
  { name: "`list`: scenarios, five to a file", size: 200, files: scenarioFiles(5), use: command("list", ".") },
  { name: "`merge`: cells", size: 500, files: resultFiles, use: command("merge", "runs") },
  {
    name: "`explain`: lines of a log",
    size: 20_000,
    files: (size) => ({ "node.log": journal(size) }),
    use: command("explain", "node.log"),
  },
  {
    name: "`explain`: lines of an archive's journal",
    size: 2000,
    files: archiveOf((size) => ({ ...brokenNode, ".pullrig/journals/containerd.service": journal(size) })),
    use: command("explain", "node.tar.gz"),
  },
  {
    name: "`explain`: files in an archive",
    size: 2000,
    files: archiveOf((size) => ({ ...brokenNode, ...unrelatedFiles(size) })),
    use: explain,
  },
  { name: "`explain`: drop-ins and hosts", size: 30, files: archiveOf(crowdedNode), use: explain },
  {
    name: "`repro`: drop-ins and hosts",
    size: 10,
    files: archiveOf(crowdedNode),
    use: node([pullrig, "repro", "node.tar.gz", "--image", image, "--egress", "reject"], 1),
  },
  {
    name: "`collect.sh`: drop-ins and hosts",
    size: 20,
    files: crowdedNode,
    use: (cwd) =>
      timeCommand("sh", [packagePath("bin/collect.sh"), "node.tar.gz"], { cwd, env: { PULLRIG_ROOT: cwd } }),
  },
  { name: "`proxy`: rules and requests", size: 300, use: requestThroughProxy },
  { name: "`run`: cells, one to a file", size: 3, files: scenarioFiles(1), use: run() },
  {
    name: "`run`: steps and written files",
    size: 20,
    files: onANode(`for (let index = 0; index < size; index++) {
      await node.write("/opt/" + index, "file " + index);
      expect(await node.run(["cat", "/opt/" + index])).toSucceed();
    }`),
    use: run(),
  },
  {
    name: "`run`: images published and pulled",
    size: 4,
    files: onANode(`await node.useProxy();
      for (let index = 0; index < size; index++)
        expect(await node.pull(await lab.publish("registry" + index + ".test/app:1"))).toSucceed();`),
    use: run(),
  },
  {
    name: "`run`: DNS names, proxy rules and requests",
    size: 100,
    files: onANode(`const names = Array.from({ length: size }, (_, index) => "host" + index + ".test");
      for (const name of names) lab.dns.set(name, "203.0.113.7"), lab.proxy.allow("cdn." + name);
      expect(await node.run(["getent", "ahostsv4", ...names])).toSucceed();
      const { traffic } = await node.run(["curl", "-s", "-x", lab.proxy.url, ...names]);
      expect(traffic).toContainEqual(expect.objectContaining({ host: names[0], answer: "403" }));`),
    use: run(),
  },
  {
    name: "`run`: lines of output and of journal",
    size: 2000,
    files:
      onANode(`expect(await node.run("seq -f 'line %g of a long log' " + size + " | tee >(systemd-cat)")).toSucceed();
      expect(await node.journal()).toContain("of a long log");`),
    use: run(),
  },
  {
    name: "`run --capture`: megabytes pulled",
    size: 5,
    files: onANode(`await node.useProxy();
      const files = { noise: (await import("node:crypto")).randomBytes(size * 1e6) };
      expect(await node.pull(await lab.publish("${image}", { files }))).toSucceed();`),
    use: run("--capture"),
  },
  {
    name: "`pullrig/lab`: labs",
    size: 2,
    files: (size) => ({
      "labs.js": `import { startRig } from "pullrig/lab";
        const rig = await startRig();
        await Promise.all(Array.from({ length: ${size} }, async () => {
          const lab = await rig.lab({ containerd: "1.7" });
          const [image, node] = await Promise.all([lab.publish("${image}"), lab.node()]);
          await node.useProxy();
          if (!(await node.pull(image)).ok) process.exitCode = 1;
          await lab.close();
        }));
        await rig.close();`,
    }),
    use: node(["labs.js"]),
  },
  {
    name: "The vitest plugin: scenarios",
    size: 2,
    files: (size) => ({
      ...scenarioFiles(size)(size),
      // vitest compiles a linked package as it does the project's own files, and leaves an installed one alone.
      "vitest.config.js": `import { pullrig } from "pullrig/vitest";
        export default { plugins: [pullrig()], test: { server: { deps: { external: [/dist.(harness|proxy)/] } } } };`,
    }),
    use: node(["node_modules/vitest/vitest.mjs", "run"]),
  },
];
