// A stand-in for Juju's containerd charm: it writes the files that the charm would.
import type { Node, UnitOutcome } from "pullrig";

export const pause = "k8s.gcr.io/pause:3.1";

/** The sandbox's failure when its image is fetched directly. containerd 2.3 has the second wording. */
export const pauseTimedOut = {
  via: "direct",
  message: /failed to (get sandbox|pull) image "k8s.gcr.io\/pause:3.1".*:443: i\/o timeout/,
} as const;

export const privateRanges = "10.0.0.0/8,192.168.0.0/16,172.16.0.0/12";

export interface Deployment {
  /** The model's `juju-…-proxy` settings. */
  model: { proxy: string; noProxy: string };
  /** The charm's own `no_proxy`, which overrides the model's. */
  noProxy?: string;
  /** False is the fix. */
  expandCidrs?: boolean;
}

const lastOctets = Array.from({ length: 256 }, (_, octet) => octet);

/** Every address of a CIDR of 256 or more, a /24 at a time. Anything else stays as it is. */
function* expand(entry: string): Generator<string> {
  const [a = 0, b = 0, c = 0, , bits] = entry.split(/[./]/).map(Number);
  if (bits === undefined) return yield entry;
  const first = (a << 16) | (b << 8) | c;
  for (let block = first; block < first + 2 ** (24 - bits); block++) {
    const prefix = `${block >> 16}.${(block >> 8) & 255}.${block & 255}.`;
    yield prefix + lastOctets.join(`,${prefix}`);
  }
}

/** All three variables go on one line. It is yielded in pieces, since it can be 235 MB long. */
function* proxyConf({ model, noProxy, expandCidrs = true }: Deployment): Generator<string> {
  let text = `[Service]\nEnvironment="HTTP_PROXY=${model.proxy}" "HTTPS_PROXY=${model.proxy}" "NO_PROXY=`;
  let separator = "";
  for (const entry of (noProxy ?? model.noProxy).split(",")) {
    for (const piece of noProxy === undefined && expandCidrs ? expand(entry) : [entry]) {
      text += separator + piece;
      separator = ",";
      if (text.length < 65_536) continue;
      yield text;
      text = "";
    }
  }
  yield `${text}"\n`;
}

/** Writes config.toml, and the proxy drop-in if there is a deployment to render, then restarts containerd. */
export async function runCharm(node: Node, deployment?: Deployment, sandboxImage = pause): Promise<UnitOutcome> {
  await node.write(
    "/etc/containerd/config.toml",
    `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${sandboxImage}"
`,
  );
  if (deployment) await node.dropIn("containerd", "proxy.conf", proxyConf(deployment));
  return node.restart("containerd");
}
