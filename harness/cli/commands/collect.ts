import type { Command } from "commander";
import { collectScript } from "../../repro/collect/index.js";

const example = `
Example:
  pullrig collect > collect.sh     # send this to the node's owner
  sudo sh collect.sh               # on the node: makes pullrig-DATE-TIME.tar.gz
  pullrig repro pullrig-*.tar.gz --image quay.io/acme/app:1`;

export function register(program: Command): void {
  program
    .command("collect")
    .description("print a read-only shell script that packs a node's files for repro")
    .addHelpText("after", example)
    .action(() => void process.stdout.write(collectScript()));
}
