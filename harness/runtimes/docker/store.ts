import { UsageError } from "../../support/errors.js";
import { formatReference, parseReference } from "../../formats/image-reference.js";
import type { Ask, ContainerOptions, RunningTask, Runtime, StoredImage } from "../runtime.js";

async function rowsOf(ask: Ask, command: readonly string[]): Promise<string[][]> {
  const lines = (await ask(command)).split("\n");
  return lines.filter((line) => line !== "").map((line) => line.split(" "));
}

/** Docker prints Docker Hub's images by their short names. These are full, as `lab.publish()` gives them. */
async function images(ask: Ask, namespace?: string): Promise<StoredImage[]> {
  if (namespace !== undefined) throw new UsageError("Docker's images have no namespace. Call node.images() with none.");
  const rows = await rowsOf(ask, ["docker", "images", "--digests", "--format", "{{.Repository}} {{.Tag}} {{.Digest}}"]);
  return rows.flatMap(([repository, tag, digest = ""]) => {
    if (repository === "<none>") return [];
    const name = tag === "<none>" ? `${repository}@${digest}` : `${repository}:${tag}`;
    return { name: formatReference(parseReference(name)), digest: digest === "<none>" ? "" : digest };
  });
}

async function containers(ask: Ask): Promise<RunningTask[]> {
  const script = 'ids=$(docker ps --all --quiet) && { [ -z "$ids" ] || docker inspect --format "$1" $ids; }';
  const rows = await rowsOf(ask, ["sh", "-c", script, "sh", "{{.Name}} {{.State.Pid}} {{.State.Status}}"]);
  return rows.map(([name = "", pid, status = ""]) => ({ name: name.replace(/^\//, ""), pid: Number(pid), status }));
}

function runCommand(
  _ask: Ask,
  image: string,
  { name, command, detach }: Required<ContainerOptions>,
): Promise<string[]> {
  const flags = ["--pull", "never", "--network", "host", "--name", name, detach ? "--detach" : "--rm"];
  return Promise.resolve(["docker", "run", ...flags, image, ...command]);
}

export const store: Runtime["store"] = {
  images,
  containers,
  runCommand,
  killCommand: (name) => ["docker", "kill", name],
};
