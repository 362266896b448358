import type { Command } from "commander";
import type { Engine } from "../../engine/connect.js";
import type { ListedImage } from "../../engine/images/index.js";

export function register(program: Command): void {
  const images = program.command("images").description("build and list the lab's images");

  images
    .command("build")
    .description("build the images that the engine lacks; a run does this by itself too")
    .addHelpText(
      "after",
      `
Settings:
  PULLRIG_BASE    "bootstrap", or an image reference such as debian:{suite}-slim
  PULLRIG_MIRROR  the Debian mirror to install packages from

Example:
  $ PULLRIG_MIRROR=http://mirror.example.com/debian pullrig images build`,
    )
    .action(() => withEngine(build));

  images
    .command("list")
    .description("show which images are built, and which are superseded")
    .addHelpText("after", "\nExample:\n  $ pullrig images list")
    .action(() => withEngine(list));

  images.addHelpText("after", "\nExample:\n  $ pullrig images build");
}

async function withEngine(action: (engine: Engine) => Promise<void>): Promise<void> {
  const { acquireEngine } = await import("../../engine/connect.js");
  const engine = await acquireEngine();
  try {
    await action(engine);
  } finally {
    await engine.release();
  }
}

async function build(engine: Engine): Promise<void> {
  const { allImageSpecs, ensureImages } = await import("../../engine/images/index.js");
  const images = await ensureImages(engine, allImageSpecs, (line) => console.error(line));
  for (const { tag, containerd, systemd } of images) {
    console.log(containerd ? `${tag}  containerd ${containerd}, systemd ${systemd}` : tag);
  }
}

async function list(engine: Engine): Promise<void> {
  const { listImages } = await import("../../engine/images/index.js");
  const images = await listImages(engine);
  const rows = [["IMAGE", "STATE", "SIZE", "TAG"], ...images.map(describe)];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join("  ")
        .trimEnd(),
    );

  if (images.some(({ present }) => !present)) console.log('\n"pullrig images build" builds the missing images.');
  if (images.some(({ superseded }) => superseded)) console.log('\n"pullrig clean --images" frees the space.');
}

function describe({ name, tag, present, size, superseded }: ListedImage): string[] {
  const state = superseded ? "superseded" : present ? "built" : "missing";
  return [
    name,
    state,
    size === undefined ? "" : `${Math.round(size / 1e6)} MB`,
    tag.replace(/^sha256:(.{12}).*/, "$1"),
  ];
}
