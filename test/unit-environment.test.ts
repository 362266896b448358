import fc from "fast-check";
import tar from "tar-stream";
import { describe, expect, test } from "vitest";
import { unitEnvironment } from "../harness/formats/systemd/unit-environment.js";
import { dropIn, file, mutated, P } from "../harness/formats/testing/files.js";
import { sanitize } from "../harness/diagnosis/sanitize/index.js";
import { hostileFiles, marker } from "../harness/diagnosis/sanitize/testing/hostile.js";
import { sharedRig } from "./testing/lab.js";

const { withLab } = sharedRig();
const oldestAndNewest = ["1.4", "2.1"];

const mutatedDropIn = mutated(
  `[Service]\nEnvironment="HTTP_PROXY=${P}" 'HTTPS_PROXY=${P}'\nEnvironment=NO_PROXY=localhost,.corp.test ALL_PROXY=x\n`,
  {
    lines: [
      ...["Environment=", "EnvironmentFile=", "UnsetEnvironment=HTTP_PROXY", "UnsetEnvironment=ALL_PROXY=x no_proxy=y"],
      ...["[Unit]", "[service]", "[Service]", "[Service", "environment=A=b", "Environment = A=b", "words", "; note"],
    ],
  },
);
const mutatedEnvironmentFile = mutated(`# Proxies\nhttp_proxy=${P}\nhttps_proxy="${P}"\nno_proxy='a, b'\n`, {
  lines: ["HTTPS_PROXY=stronger", "A = b ", "A=", "words"],
});
/** Before, beside and after proxy.conf, or never read. */
const neighbour = fc
  .tuple(
    fc.constantFrom("/etc", "/run", "/usr/local/lib", "/lib"),
    fc.constantFrom("10.conf", "Z.conf", "z.conf", "proxy.conf", "z.conf.bak", ".z.conf", "z.CONF"),
  )
  .map(([root, name]) => `${root}/systemd/system/containerd.service.d/${name}`)
  .filter((path) => path !== dropIn("").path)
  .map((path) => file(path, "drop-in", `[Service]\nEnvironment=HTTP_PROXY=${path.split("/")[1]} NEIGHBOUR=1\n`));

const variables = "/etc/default/containerd-a";
const setups = fc
  .tuple(
    mutatedDropIn,
    mutatedEnvironmentFile,
    fc.constantFrom(variables, `-${variables}`, "-/etc/default/containerd-*", `"${variables}"`, `${variables}bsent`),
    fc.uniqueArray(neighbour, { maxLength: 2, selector: ({ path }) => path }),
  )
  .map(([unit, environment, named, neighbours]) => [
    dropIn(`[Service]\nEnvironmentFile=${named}\n`, "00.conf"),
    dropIn(unit),
    file(variables, "environment-file", environment),
    file("/etc/default/containerd-b", "environment-file", "no_proxy=later\n"),
    ...neighbours,
  ]);

/** A line of `length` bytes, between two that are short. */
const withLongLine = (length, join = "") => [
  dropIn(`[Service]\nEnvironment=A=1\n${`X-Long=${join}`.padEnd(length, "x")}\nEnvironment=B=2\n`),
];
const atTheLimit = [2 ** 20 - 1, 2 ** 20].map((length) => withLongLine(length));
const continuedAtTheLimit = [2 ** 20 + 1, 2 ** 20 + 2].map((length) => withLongLine(length, "\\\n"));

const forEveryUnit = [
  file("/etc/systemd/system.conf", "manager-config", '[Manager]\nDefaultEnvironment="HTTP_PROXY=weak" SHARE=1%%\n'),
  file("/etc/systemd/system/service.d/10.conf", "drop-in", "[Service]\nEnvironment=EVERY_SERVICE=1\n"),
];
const systemdsOwn = /^(?:PATH|LANG|USER|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MEMORY_PRESSURE_\w+)$/;

/** Runs each set-up as a unit of its own, and returns its process's variables, or undefined if it did not start. */
async function realEnvironments(node, cases) {
  const archive = tar.pack();
  for (const { path, content } of forEveryUnit) archive.entry({ name: path.slice(1) }, content);
  cases.forEach((files, index) => {
    const renamed = (text) => text.replaceAll("containerd", `case${index}`);
    const unit = `[Service]\nType=oneshot\nExecStart=/bin/cp /proc/self/environ /tmp/seen/${index}\n`;
    archive.entry({ name: `etc/systemd/system/case${index}.service` }, unit);
    for (const { path, content } of files)
      archive.entry({ name: renamed(path).slice(1) }, Buffer.from(renamed(content.toString("latin1")), "latin1"));
  });
  archive.finalize();
  await node.write("/tmp/cases.tar", archive);
  const units = cases.map((_, index) => `case${index}`).join(" ");
  const { stdout } = await node.run(
    `mkdir /tmp/seen && tar -C / -xf /tmp/cases.tar && systemctl daemon-reload && { systemctl start ${units}; cd /tmp/seen; ` +
      'for index in *; do echo "$index $(base64 -w0 "$index")"; done; }',
  );
  const seen = new Map(stdout.split("\n").map((line) => line.split(" ")));
  return cases.map((_, index) => {
    if (!seen.has(String(index))) return undefined;
    const entries = Buffer.from(seen.get(String(index)), "base64")
      .toString()
      .split("\0")
      .slice(0, -1);
    const pairs = entries.map((entry) => /^([^=]*)=(.*)$/s.exec(entry).slice(1));
    return Object.fromEntries(pairs.filter(([name]) => !systemdsOwn.test(name)));
  });
}

describe.concurrent.each(oldestAndNewest)("on the node of containerd %s", (version) => {
  test("the model reads mutated files as systemd does", () =>
    withLab(async (lab) => {
      const node = await lab.node();
      const systemd = Number(/\d+/.exec((await node.run("systemctl --version")).stdout)[0]);
      const cases = [...fc.sample(setups, { seed: 5, numRuns: 200 }), ...atTheLimit, ...continuedAtTheLimit];
      const real = await realEnvironments(node, cases);

      const disagreements = cases.flatMap((files, index) => {
        const { variables, unreadable } = unitEnvironment("containerd.service", [...forEveryUnit, ...files], systemd);
        const values = Object.fromEntries([...variables].map(([name, { value }]) => [name, value]));
        const ours = unreadable.length > 0 ? undefined : values;
        const text = (environment) => JSON.stringify(environment && Object.entries(environment).sort());
        if (text(ours) === text(real[index])) return [];
        const written = files.map(
          ({ path, content }) => `${path} ${JSON.stringify(content.toString("latin1", 0, 400))}`,
        );
        return { written, ours: text(ours), real: text(real[index]) };
      });
      expect(disagreements.slice(0, 3)).toEqual([]);
      expect(new Set(real.map((environment) => JSON.stringify(environment))).size).toBeGreaterThan(100);
    }, version));

  test("sanitized hostile files run nothing, and their proxy still works", () =>
    withLab(async (lab) => {
      const image = await lab.publish("quay.io/acme/app:1");
      const node = await lab.node({ egress: "reject" });
      for (const { path, content } of sanitize(hostileFiles(lab.proxy.url)).files) await node.write(path, content);
      expect(await node.restart("containerd")).toSucceed();
      expect(await node.pull(image)).toSucceed({ via: "proxy" });

      const environment = await node.environment("containerd");
      expect(environment).toMatchObject({ HTTPS_PROXY: lab.proxy.url, NO_PROXY: "localhost", FTP_PROXY: "x" });
      expect(JSON.stringify(environment)).not.toContain("planted");
      expect((await node.run("pgrep -a containerd")).stdout).toContain("--config /etc/containerd/custom.toml");
      expect((await node.run("env", { as: "login" })).stdout).not.toContain("planted");
      expect(await node.stop("containerd")).toSucceed();
      expect((await node.run(["test", "-e", marker])).exitStatus).toBe(1);
    }, version));
});
