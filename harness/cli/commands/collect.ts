import type { Command } from "commander";
import { collectScript } from "../../diagnosis/collect/index.js";

const scriptHelp = `
The script is run as: sudo sh collect.sh [--probe IMAGE [--proxy URL]] [ARCHIVE]
  --probe IMAGE  also record how the proxy and the registry answer a request
                 for this image. This needs curl, and takes up to 28 s.
                 Without it, the script sends no network traffic.
  --proxy URL    the proxy to probe (default: the one in the node's files)
  ARCHIVE        the file to write (default: pullrig-DATE-TIME.tar.gz)
To read a node's disk that is mounted elsewhere, set PULLRIG_ROOT to its folder.

Example:
  pullrig collect > collect.sh     # send this to the node's owner
  sudo sh collect.sh               # on the node
  pullrig repro pullrig-*.tar.gz --image quay.io/acme/app:1`;

export function register(program: Command): void {
  program
    .command("collect")
    .summary("print a script that collects a node's files for repro")
    .description(
      "Print a shell script that packs a node's container runtime and proxy configuration into one archive for " +
        "`pullrig repro`. The script changes nothing on the node, and masks passwords.",
    )
    .addHelpText("after", scriptHelp)
    .action(() => void process.stdout.write(collectScript()));
}
