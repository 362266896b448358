import { UsageError } from "../../../support/errors.js";
import type { NodeVersions } from "../node-versions.js";

/** Starts each binary once. Older shims have no flag for their version, but all of them print their usage. */
export const trialScript = `
try() { expected=$1; shift; said=$(timeout 30 "$@" 2>&1 </dev/null); status=$?
  case $said in *"$expected"*) ;; *) echo "broken: $* ended with status $status: $said" | head -n 5; exit ;; esac; }
try "containerd " containerd --version
try "ctr " ctr --version
try Usage containerd-shim-runc-v2 -h
containerd --version; systemctl --version | cat`;

/** Reads what `trialScript` printed. The version keeps its suffix, apart from the mark of Debian's repacking. */
export function readTrial(output: string, name: string): NodeVersions {
  const broken = /^broken: (.*)/ms.exec(output)?.[1];
  if (broken) {
    throw new UsageError(
      `The binaries of ${name} do not run on the node. Check that they are whole, or build them with "make STATIC=1".\n` +
        broken.replaceAll("\r", "").trim(),
    );
  }
  const version = /^containerd \S+ v?(\d+\.\d+[\w.+~-]*)/m.exec(output)?.[1];
  const systemd = /^systemd (\d+)/m.exec(output)?.[1];
  if (!version || !systemd) {
    throw new UsageError(
      `Scenarios need a version number, but ${name} reports "${output.trim().split(/\r?\n/)[0]}". ` +
        'Fetch the tags and build again, or name a version, as in "make VERSION=v2.2.0-dev".',
    );
  }
  return { containerd: version.replace(/[~+](ds|dfsg)\d*$/, ""), systemd };
}
