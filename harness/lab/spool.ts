// Bytes of any size to and from the registry's container. Each piece is a call of its own and waits for its answer, so
// memory stays flat, other cells' calls pass in between, and the deadline is one of progress.
import { randomUUID } from "node:crypto";
import { pieceBytes, piecesOf, type Content } from "../content.js";
import type { Spooled } from "../services/protocol.js";
import type { Cell } from "./cell.js";

/** The bytes stay there until the cell ends. Content that throws is the scenario's fault, and no rig error. */
export async function sendToSpool(cell: Cell, content: Content): Promise<Spooled> {
  const name = randomUUID();
  let bytes = 0;
  for await (const piece of piecesOf(content)) {
    await cell.askRegistry((registry) => registry.appendToSpool(cell.id, name, piece.toString("base64")));
    bytes += piece.length;
  }
  return { name, bytes };
}

export async function fetchFromSpool(cell: Cell, { name, bytes }: Spooled): Promise<Buffer> {
  const whole = Buffer.alloc(bytes);
  for (let start = 0; start < bytes; start += pieceBytes) {
    const piece = await cell.askRegistry((registry) => registry.readFromSpool(cell.id, name, start, pieceBytes));
    whole.write(piece, start, "base64");
  }
  return whole;
}
