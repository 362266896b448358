import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const systemPath = "/usr/sbin:/usr/bin:/sbin:/bin";

// Debian's packages start and enable services only through these four helpers. Standing in for them changes no file
// of the machine's, so there is no policy-rc.d to restore if setup is killed.
// "Enable" becomes "record as disabled": a service with no record would be enabled by the package's next upgrade.
const guards = {
  "invoke-rc.d": "exit 0",
  "deb-systemd-invoke": "exit 0",
  "update-rc.d": `[ "$2" = defaults ] && set -- "$1" defaults-disabled\nPATH=${systemPath} exec update-rc.d "$@"`,
  "deb-systemd-helper": `[ "$1" = enable ] && shift && set -- update-state "$@"\nPATH=${systemPath} exec deb-systemd-helper "$@"`,
};

/** Returns a PATH for dpkg under which packages neither start nor enable their services. */
export function writeServiceGuards(folder: string): string {
  mkdirSync(folder);
  for (const [name, script] of Object.entries(guards)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return `${folder}:${systemPath}`;
}
