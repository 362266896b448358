import { createHash } from "node:crypto";
import { basename } from "node:path/posix";
import { cellId, type CellName, type Shard } from "../evidence/results.js";

/** A cell's shard depends on no other cell, nor on its file's folder, which may differ between machines. */
export function inShard(cell: CellName, shard: Shard | undefined): boolean {
  if (!shard) return true;
  const hash = createHash("sha256")
    .update(cellId({ ...cell, file: basename(cell.file) }))
    .digest();
  return hash.readUInt32BE() % shard.count === shard.index - 1;
}
