// What a user would write without pullrig: vitest and testcontainers, on the lab's own images. One network, registry and
// proxy serve the file, and each test has a fresh node. index.ts provides the fixtures that a user would check in.
import { randomUUID } from "node:crypto";
import { createReadStream, readFileSync } from "node:fs";
import { GenericContainer, getContainerRuntimeClient, Wait, type StartedTestContainer } from "testcontainers";
import { afterAll, beforeAll, test } from "vitest";

export interface Fixtures {
  tests: number;
  images: Record<"node" | "gateway" | "registry", string>;
  /** The test image, as a tar file of Distribution's storage. */
  storage: string;
  repository: string;
  ca: string;
  cert: string;
  key: string;
}

const fixtures = JSON.parse(readFileSync("fixtures.json", "utf8")) as Fixtures;
const network = `by-hand-${randomUUID()}`;
let registry: StartedTestContainer;
let proxy: StartedTestContainer;

const registryConfig = {
  version: "0.1",
  storage: { filesystem: { rootdirectory: "/storage" } },
  http: { addr: ":443", tls: { certificate: "/cert.pem", key: "/key.pem" } },
};

const squidConfig = `http_port 3128
http_access allow all
cache deny all
pinger_enable off
access_log stdio:/var/log/squid/access.log
`;

const dropIn = `[Service]
Environment=HTTPS_PROXY=http://proxy.test:3128
`;

const boot = `umount --lazy /sys/fs/cgroup && mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo "$CA" >>/etc/ssl/certs/ca-certificates.crt
mkfifo /run/pullrig-ready
{ read -r _ </run/pullrig-ready && echo booted; } &
exec /lib/systemd/systemd --unit=pullrig-ready.service`;

class LabContainer extends GenericContainer {
  constructor(image: string, ...names: string[]) {
    super(image);
    // With this name server, the engine's resolver forwards no look-up to the host's.
    Object.assign(this.hostConfig, { CgroupnsMode: "private", Dns: ["127.0.0.1"] });
    // withNetworkAliases() would join the engine's default network as well.
    this.createOpts.NetworkingConfig = { EndpointsConfig: { [network]: { Aliases: names } } };
    this.withNetworkMode(network);
  }
}

beforeAll(async () => {
  const client = await getContainerRuntimeClient();
  // testcontainers' own Network has a way out, and a way to the host.
  const Options = { "com.docker.network.bridge.inhibit_ipv4": "true" };
  const created = await client.network.create({ Name: network, Internal: true, Options });
  [registry, proxy] = await Promise.all([
    new LabContainer(fixtures.images.registry, "registry.test")
      .withCopyArchivesToContainer([{ tar: createReadStream(fixtures.storage), target: "/" }])
      .withCopyContentToContainer([
        { content: JSON.stringify(registryConfig), target: "/config.yml" },
        { content: fixtures.cert, target: "/cert.pem" },
        { content: fixtures.key, target: "/key.pem" },
      ])
      .withEntrypoint(["docker-registry", "serve", "/config.yml"])
      .withWaitStrategy(Wait.forLogMessage("listening on"))
      .start(),
    new LabContainer(fixtures.images.gateway, "proxy.test")
      .withCopyContentToContainer([{ content: squidConfig, target: "/etc/squid/squid.conf" }])
      .withEntrypoint(["squid", "-N", "-d1"])
      .withWaitStrategy(Wait.forLogMessage("Accepting HTTP"))
      .start(),
  ]);
  return () => client.network.remove(created);
});

afterAll(() => Promise.all([registry.stop(), proxy.stop()]));

function startNode(): Promise<StartedTestContainer> {
  return new LabContainer(fixtures.images.node)
    .withAddedCapabilities("SYS_ADMIN", "NET_ADMIN")
    .withSecurityOpt("seccomp=unconfined", "apparmor=unconfined", "label=disable")
    .withTmpFs({ "/run": "exec,mode=755", "/tmp": "exec", "/var/lib/containerd": "exec,dev,suid" })
    .withEnvironment({ CA: fixtures.ca })
    .withEntrypoint(["sh", "-ec", boot])
    .withWaitStrategy(Wait.forLogMessage("booted"))
    .start();
}

const numbers = Array.from({ length: fixtures.tests }, (_, index) => index + 1);

test.concurrent.for(numbers)("pull %i goes through the proxy", async (_, { expect, onTestFinished }) => {
  const node = await startNode();
  onTestFinished(async () => void (await node.stop()));

  const configure = `mkdir -p "$1" && echo "$2" >"$1/proxy.conf" && systemctl daemon-reload && systemctl restart containerd`;
  const restart = await node.exec(["sh", "-c", configure, "sh", "/etc/systemd/system/containerd.service.d", dropIn]);
  expect(restart.exitCode, restart.output).toBe(0);

  // With these flags the daemon fetches and unpacks, as it does for the kubelet.
  const flags = ["--local=false", "--platform=linux"];
  const pull = await node.exec(["ctr", "images", "pull", ...flags, `registry.test/${fixtures.repository}:1`]);
  expect(pull.exitCode, pull.output).toBe(0);

  // Squid logs a tunnel only as it closes, and the daemon keeps it open. So the route is read from the node's sockets.
  const sockets = await node.exec(["ss", "--tcp", "--numeric", "--no-header"]);
  expect(sockets.stdout).toContain(`${proxy.getIpAddress(network)}:3128`);
});
