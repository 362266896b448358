// Which program's words an error is.

export interface Speaker {
  /** Who pulled, where the words tell. `unit` is a service that pulls by itself, as RKE2 does before it has a containerd. */
  client?: "ctr" | "nerdctl" | "podman" | "sandbox" | "unit";
  /** The runtimes that could have said it, the likeliest first. Absent if the words do not tell. */
  runtimes?: string[];
  /** The unit whose process said it, where the log tells. */
  unit?: string;
}

const onContainerd = ["containerd", "k3s", "rke2", "microk8s"];

const containersImage =
  /pinging (container|docker) registry|docker:\/\/(?![\da-f]{12})|Mirrors also failed|Source image rejected|\bshort[- ]name (["r]|mode)/;
const containerdWords =
  /failed to (resolve (reference|image)|pull and unpack|get sandbox image|do request)|httpReadSeeker|\bctr: /;
const throughCri = /kubelet|rpc error|ErrImagePull|Failed to pull image "|pod sandbox|ImagePull\]/;

/** The first row whose patterns all match. A runtime comes before those whose errors it passes on. */
const voices: [RegExp[], Speaker][] = [
  [[/failed to get runtime image/], { runtimes: ["rke2"], client: "unit" }],
  [[/\bcrio\[\d+\]: |\/crio\.sock|\/etc\/crio\//], { runtimes: ["cri-o"] }],
  [[containersImage, throughCri], { runtimes: ["cri-o"] }],
  [[/\bpodman(\[\d+\]: | (image )?(pull|run|login|build) )/], { runtimes: ["podman"], client: "podman" }],
  [[containersImage], { runtimes: ["podman", "cri-o"], client: "podman" }],
  [[/(decode|loading (drop-in )?registries) configuration/], { runtimes: ["podman", "cri-o"], client: "podman" }],
  [
    [/Error response from daemon|\bdockerd\b|Docker daemon|error pulling image configuration|failed to start daemon/],
    { runtimes: ["docker"] },
  ],
  [[/\bnerdctl\b/], { runtimes: onContainerd, client: "nerdctl" }],
  [[/failed to solve|\bdocker (image |compose )?(pull|run|login|build) /], { runtimes: ["docker"] }],
  [[/\bmicrok8s[. ](daemon-|ctr )|\/var\/snap\/microk8s\//], { runtimes: ["microk8s"] }],
  [[/\brke2\[\d+\]: |\/rancher\/rke2\//], { runtimes: ["rke2"] }],
  [[/\bk3s(\[\d+\]: | (ctr|crictl) )|\/rancher\/k3s\//], { runtimes: ["k3s"] }],
  [[/\/run\/k3s\//], { runtimes: ["k3s", "rke2"] }],
  // crictl ends with FATA too, but passes on the daemon's answer.
  [
    [/(FATA\[\d+\] |level=fatal msg=")failed to (resolve reference|copy|do request|unpack image)/],
    { runtimes: onContainerd, client: "nerdctl" },
  ],
  [[containerdWords], { runtimes: onContainerd }],
  [[/\bcontainerd(\[\d+\])?: |io\.containerd\./], { runtimes: onContainerd }],
];

/** k3s and RKE2 are not here: a server and an agent log under one name. */
const unitsByIdentifier = new Map([
  ["containerd", "containerd.service"],
  ["dockerd", "docker.service"],
  ["docker.dockerd", "snap.docker.dockerd.service"],
  ["crio", "crio.service"],
  ["kubelet", "kubelet.service"],
]);

/** The name under which the journal has a line. */
export function identifierIn(text: string): string | undefined {
  return /(?<!\S)([\w.-]{1,60})\[\d+\]: /.exec(text.slice(0, 300))?.[1];
}

function unitIn(text: string): string | undefined {
  const identifier = identifierIn(text) ?? "";
  if (identifier.startsWith("microk8s.daemon-")) return `snap.${identifier}.service`;
  return unitsByIdentifier.get(identifier) ?? /(?:^|\]: )([\w@.-]{1,200}\.service): /.exec(text)?.[1];
}

function clientIn(text: string): Speaker["client"] {
  if (/sandbox image|failed to start sandbox.{0,200}failed to (get|pull) image/.test(text)) return "sandbox";
  return /\bctr(\[\d+\])?: /.test(text) ? "ctr" : undefined;
}

export function speakerOf(text: string): Speaker {
  const voice = voices.find(([patterns]) => patterns.every((pattern) => pattern.test(text)))?.[1];
  return { runtimes: voice?.runtimes, client: voice?.client ?? clientIn(text), unit: unitIn(text) };
}
