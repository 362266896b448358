import { once } from "node:events";
import type Docker from "dockerode";
import { startContainer, type AttachedContainer, type Placement } from "../engine/container.js";
import { RigError } from "../support/errors.js";
import { ownerLabels } from "../engine/ownership.js";
import { guestLabel, removeContainer } from "../engine/sweep.js";
import type { Watchdog } from "../support/watchdog.js";
import { execIn } from "./exec.js";
import { Tunnel, tunnelProgram } from "./tunnel.js";

const answerSeconds = 120;

// The routes are a node's. 127.0.0.11 is the engine's own resolver, which knows every lab's containers.
// The engine gives the guest these same two files.
const script = `set -eu
ip -batch - <<END
address flush dev eth0
address add $ADDRESS/32 dev eth0
route add $GATEWAY dev eth0
route replace default via $GATEWAY
route add prohibit 127.0.0.11 table local
END
echo "nameserver $GATEWAY" >/etc/resolv.conf
printf '127.0.0.1 localhost\\n::1 localhost\\n%s %s\\n' "$ADDRESS" "$(cat /etc/hostname)" >/etc/hosts
echo ready
read -r _ || exit 0
exec node -e "$TUNNEL"`;

export interface HolderSpec {
  role: string;
  name: string;
  hostname: string;
  address: string;
  /** The gateway's, which has `ip`, `nft` and Node.js. */
  image: string;
}

/** A container of ours that owns a place in the lab's network. The user's container is its guest, and cannot change it. */
export class Holder {
  readonly name: string;
  readonly address: string;
  readonly tunnel: Tunnel;
  private readonly guests: Promise<Docker.Container>[] = [];

  private constructor(
    private readonly placement: Placement,
    { name, address }: HolderSpec,
    private readonly container: AttachedContainer,
    private readonly watchdog: Watchdog,
  ) {
    this.name = name;
    this.address = address;
    this.tunnel = new Tunnel(container, name, watchdog);
    void container.died.then((cause) => watchdog.fail(new RigError(`The network of "${name}" is gone. ${cause}`)));
  }

  /** Its network is not set up until `ready` resolves. */
  static async start(placement: Placement, spec: HolderSpec, watchdog: Watchdog): Promise<Holder> {
    const { role, hostname, address, image } = spec;
    const container = await startContainer(placement, {
      role,
      network: { hostname, address },
      image,
      entrypoint: ["sh", "-c", script],
      env: { ADDRESS: address, GATEWAY: placement.dns, TUNNEL: tunnelProgram },
      host: { CapAdd: ["NET_ADMIN"], SecurityOpt: ["label=disable"] },
    });
    return new Holder(placement, spec, container, watchdog);
  }

  async ready(): Promise<void> {
    await this.watchdog.wait(answerSeconds, `the network of "${this.name}"`, once(this.container.output, "data"));
  }

  /** For the harness's own commands, which only a broken lab fails. */
  readonly ask = (command: readonly string[], input = ""): Promise<string> => {
    const piped = ["sh", "-c", 'printf %s "$0" | "$@"', input, ...command];
    const answer = execIn(this.placement.engine.docker.getContainer(this.container.id), piped).then((result) => {
      if (result.status !== 0) throw new Error(result.stderr.trim());
      return result.stdout;
    });
    return this.watchdog.wait(answerSeconds, `\`${command[0]}\` in the network of "${this.name}"`, answer);
  };

  createGuest({ HostConfig: host, ...options }: Docker.ContainerCreateOptions): Promise<Docker.Container> {
    // An image's pull may outlast the lab.
    if (this.watchdog.error) return Promise.reject(this.watchdog.error);
    const guest = this.placement.engine.docker.createContainer({
      ...options,
      // The holder has taken it, and the engine refuses a second.
      Hostname: undefined,
      // The rest of the lab reaches every port, and the host none.
      ExposedPorts: undefined,
      Labels: { ...options.Labels, ...ownerLabels(this.placement.runId), [guestLabel]: this.name },
      HostConfig: {
        ...host,
        NetworkMode: `container:${this.container.id}`,
        ExtraHosts: undefined,
        PortBindings: undefined,
        // A raw socket sends past the routing table, and so past the firewall.
        CapDrop: [...((host?.CapDrop as string[] | undefined) ?? []), "NET_RAW"],
      },
    });
    this.guests.push(guest);
    return guest;
  }

  async remove(): Promise<void> {
    await Promise.all(this.guests.map((guest) => guest.then(removeContainer, () => undefined)));
    await this.container.remove();
    this.tunnel.close();
  }
}
