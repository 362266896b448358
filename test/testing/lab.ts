import { text } from "node:stream/consumers";
import { afterAll } from "vitest";
import "../../harness/index.js";
import { Lab } from "../../harness/lab/lab.js";
import { parseTargets } from "../../harness/lab/targets.js";
import { Workshop } from "../../harness/lab/workshop.js";

/** One rig for a test file. `withLab` opens a cell in it. */
export function sharedRig() {
  const workshop = new Workshop();
  afterAll(() => workshop.close());
  const withLab = (work, version = "1.7") =>
    workshop.withCell((cell) => work(new Lab(cell, workshop, parseTargets(version)[0]), cell));
  return { workshop, withLab };
}

export async function nodeWithProxy(lab, options = {}) {
  const node = await lab.node({ egress: "reject", ...options });
  await node.dropIn("containerd", "proxy.conf", `[Service]\nEnvironment=HTTPS_PROXY=${lab.proxy.url}\n`);
  await node.restart("containerd");
  return node;
}

/** Makes the node answer every connection to the port with these bytes. */
export async function serve(node, port, answer) {
  await node.write(`/srv/${port}`, answer);
  await node.run(`socat TCP-LISTEN:${port},fork,reuseaddr SYSTEM:'cat /srv/${port}; cat >/dev/null' >/dev/null 2>&1 &`);
  await node.waitFor(`a listener on port ${port}`, `ss -Hltn sport = ${port} | grep -q .`);
}

export async function execIn(docker, name, script) {
  const exec = await docker.getContainer(name).exec({ Cmd: ["sh", "-c", script], AttachStdout: true, Tty: true });
  return (await text(await exec.start({ Tty: true }))).replaceAll("\r", "");
}

/** The routes of connections between two fresh nodes, each of which carries packets for long enough to draw redirects. */
export async function routesBetweenNodes(lab, connections) {
  const [node, other] = await Promise.all([lab.node(), lab.node()]);
  await serve(other, 7, "hello");
  const talk = `for packet in 1 2 3 4 5 6; do echo; sleep 0.03; done | socat - TCP:${other.address}:7`;
  const routes = [];
  while (routes.length < connections) routes.push((await node.run(talk)).route);
  const { stdout } = await node.run("nstat --ignore --noupdate --zeros IcmpInRedirects");
  return { routes, redirects: Number(/IcmpInRedirects +(\d+)/.exec(stdout)[1]) };
}
