import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { RigError } from "../../harness/support/errors.js";
import { type BenchProgram, findBenchProgram, hasBenchPrograms } from "../../harness/host/bench-programs.js";
import { packagePath } from "../../harness/support/paths.js";

export interface Contender {
  name: string;
  /** Writes its configuration into `folder`, and gives the command that serves 127.0.0.1:`port` in the foreground. */
  prepare(port: number, folder: string): [program: string, ...args: string[]];
}

export const ours: Contender = {
  name: "pullrig",
  prepare: (port) => [process.execPath, fileURLToPath(new URL("serve.js", import.meta.url)), String(port)],
};

// Targets are IP literals and the host name is given, so neither rival looks anything up.
const squidConfig = (port: number, folder: string): string => `
http_port 127.0.0.1:${port}
acl origin dst 127.0.0.1
http_access allow origin
http_access deny all
visible_hostname localhost
dns_nameservers 127.0.0.1
udp_incoming_address 127.0.0.1
pinger_enable off
cache deny all
cache_mem 0
access_log none
cache_log /dev/null
netdb_filename none
pid_filename none
max_filedescriptors 4096
shutdown_lifetime 0 seconds
# Tunnels need none of these files, and an unpacked Squid lacks them.
mime_table /dev/null
icon_directory ${folder}
error_directory ${folder}
unlinkd_program /bin/true
logfile_daemon /bin/true
`;

const tinyproxyConfig = (port: number): string => `
Listen 127.0.0.1
Port ${port}
Allow 127.0.0.1
MaxClients 2000
Timeout 600
LogLevel Critical
`;

function rival(
  title: string,
  name: BenchProgram,
  config: (port: number, folder: string) => string,
  flags: (port: number) => string[],
): Contender {
  const program = findBenchProgram(name);
  if (!program) throw new RigError(`The benchmark needs ${title}. Run \`pullrig setup --bench\` as root.`);
  const version = /\d+(\.\d+)+/.exec(execFileSync(program, ["-v"], { encoding: "utf8" }))?.[0];
  return {
    name: `${title} ${version}`,
    prepare(port, folder) {
      const file = join(folder, `${name}.conf`);
      writeFileSync(file, config(port, folder));
      return [program, ...flags(port), file];
    },
  };
}

export function rivals(): [squid: Contender, tinyproxy: Contender] {
  if (!hasBenchPrograms()) {
    spawnSync(process.execPath, [packagePath("bin/pullrig.js"), "setup", "--bench"], { stdio: [0, 2, 2] });
  }
  return [
    // A service name of its own keeps its shared memory apart from any other Squid's.
    rival("Squid", "squid", squidConfig, (port) => ["-N", "-n", `pullrigbench${port}`, "-f"]),
    rival("tinyproxy", "tinyproxy", tinyproxyConfig, () => ["-d", "-c"]),
  ];
}
