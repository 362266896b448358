export interface AptPlan {
  /** Packages that are new to the machine. */
  added: string[];
  /** What would happen to packages that are there already, such as "remove containerd.io". */
  harms: string[];
}

/** Reads the output of `apt-get --simulate install`. */
export function parseAptPlan(simulation: string): AptPlan {
  const steps = [...simulation.matchAll(/^(Inst|Remv|Purg|Conf) ([^\s:]+)\S*( \[)?/gm)].map(
    ([, action, name = "", oldVersion]) => ({ action, name, oldVersion }),
  );
  const unpacked = steps.filter(({ action }) => action === "Inst").map(({ name }) => name);
  const plan: AptPlan = { added: [], harms: [] };
  for (const { action, name, oldVersion } of steps) {
    if (action === "Inst" && oldVersion) plan.harms.push(`upgrade ${name}`);
    else if (action === "Inst") plan.added.push(name);
    else if (action !== "Conf") plan.harms.push(`remove ${name}`);
    else if (!unpacked.includes(name)) plan.harms.push(`configure the half-installed ${name}`);
  }
  return plan;
}

/** Where a copy that was installed by hand has its files, for each package that would overwrite or take over from it. */
const handInstalledSigns: Record<string, string[]> = {
  containerd: [
    "/usr/bin/containerd",
    "/usr/bin/ctr",
    "/usr/local/bin/containerd",
    "/opt/bin/containerd",
    "/etc/containerd/config.toml",
    "/etc/systemd/system/containerd.service",
    "/lib/systemd/system/containerd.service",
    "/usr/local/lib/systemd/system/containerd.service",
  ],
  runc: ["/usr/bin/runc", "/usr/sbin/runc", "/usr/local/bin/runc", "/usr/local/sbin/runc"],
  "docker.io": ["/usr/bin/docker", "/usr/bin/dockerd", "/etc/systemd/system/docker.service"],
  "docker-cli": ["/usr/bin/docker"],
};

export function handInstalledHarms(added: string[], exists: (path: string) => boolean): string[] {
  return added.flatMap((name) => {
    const found = handInstalledSigns[name]?.find((path) => exists(path));
    return found ? [`put the package ${name} over your own ${found}`] : [];
  });
}
