// Stand-ins for cloud-init, Juju's agent and the API server, around a real etcd on a node of its own.
import { expect, type Lab, type Node, type RunOutcome } from "pullrig";

export const argumentsFile = "/root/cdk/apiserver.args";
export const refusedOnLoopback = {
  via: "none",
  message: "dial tcp 127.0.1.1:2379: connect: connection refused",
} as const;

export interface Cluster {
  etcd: Node;
  master: Node;
  /** Writes the API server's arguments from the address that the agent published at the start. */
  render(): Promise<void>;
  /** Writes a key from the master, to the servers in those arguments. */
  useEtcd(): Promise<RunOutcome>;
}

export function etcdctl(node: Node, endpoint: string, command: string): Promise<RunOutcome> {
  const flags = "--insecure-transport=false --insecure-skip-tls-verify --dial-timeout 10s --command-timeout 10s";
  return node.run(`etcdctl ${flags} --endpoints ${endpoint} ${command}`);
}

/** The agent resolves the machine's own name, and has its interfaces' addresses to fall back on. */
async function addressToPublish(node: Node, skipLoopback: boolean): Promise<string | undefined> {
  const { stdout } = await node.run('getent ahostsv4 "$(hostname)" | cut -d " " -f 1; hostname -I');
  return stdout.split(/\s+/).find((address) => !(skipLoopback && address.startsWith("127.")));
}

export async function deploy(lab: Lab, { manageEtcHosts = true, skipLoopback = false } = {}): Promise<Cluster> {
  const [etcd, master] = await Promise.all([
    lab.node({ name: "etcd-0", tools: ["etcd"] }),
    lab.node({ name: "master-0", tools: ["etcd"] }),
  ]);
  if (manageEtcHosts) await etcd.write("/etc/hosts", "127.0.1.1 etcd-0\n127.0.0.1 localhost\n");
  const published = `https://${await addressToPublish(etcd, skipLoopback)}:2379`;

  await etcd.unit(
    "etcd",
    `[Service]
Type=notify
ExecStart=/usr/bin/etcd --data-dir /run/etcd --auto-tls --listen-client-urls https://0.0.0.0:2379 --advertise-client-urls ${published}
`,
  );
  expect(await etcd.start("etcd")).toSucceed();

  const render = (): Promise<void> => master.write(argumentsFile, `--etcd-servers=${published}\n`);
  await render();
  return {
    etcd,
    master,
    render,
    useEtcd: () => etcdctl(master, `"$(cut -d = -f 2 ${argumentsFile})"`, "put key value"),
  };
}
