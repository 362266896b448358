// containerd logs about a hundred lines at each start that have no bearing on a pull, and 1.4 as many again as it stops.
export const chatter = [
  / containerd\[\d+\]: .* level=info msg=(?!"?(Pull|trying|fetch|stop pull|RunPod|starting containerd))/,
  / containerd\[\d+\]: .* msg="(failed to load plugin|could not use snapshotter|failed to (re)?load cni|failed to initialize a tracing)/,
  / containerd\[\d+\]: .* msg="Configuration migrated/,
  /containerd\.service: .*\/sbin\/modprobe/,
];

export const errors = {
  // containerd ends this error with "not found", so it must be tried before that kind.
  "block-page": /unexpected media type text\/html/,
  "digest-mismatch": /unexpected commit digest/,
  // Some versions take the early end of a body for its proper end, and notice only when they count its bytes.
  "connection-cut": /failed size validation/,
  "config-invalid":
    /containerd: (failed to load TOML|Near line|failed to unmarshal|toml: |\(\d+, \d+\): )|invalid (plugin|cri image) config|\byaml: (line \d+: |unmarshal errors)|pullrig: \S+ is not valid/,
  "daemon-down": /containerd\.sock/,
  "container-exists": /(snapshot|container|task) \S+: already exists/,
};

// From 2.3 the sandbox image is fetched before the sandbox starts, and the error has no "get sandbox image".
export const sandboxImageFailure = /failed to (get sandbox|get|pull) image "|deadline exceeded/i;

export const sandboxStartFailure =
  /failed to (create containerd (task|container)|start sandbox container|generate sandbox container spec)/;
