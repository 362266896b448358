import { inspect } from "node:util";
import { UsageError } from "./errors.js";

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Large enough to be worth a message of its own, and small enough that no other message waits long behind it. */
export const pieceBytes = 256 * 1024;

/** The content's bytes, in the chunks that it comes in. */
export async function* chunksOf(content: Content): AsyncGenerator<Uint8Array> {
  const isSeries = typeof content === "object" && !ArrayBuffer.isView(content) && isIterable(content);
  for await (const chunk of isSeries ? content : [content]) {
    if (typeof chunk === "string") yield Buffer.from(chunk);
    else if (chunk instanceof Uint8Array) yield chunk;
    else
      throw new UsageError(
        `${inspect(chunk, { depth: 0 })} cannot be used as content. Give a string, bytes or a stream of them.`,
      );
  }
}

function isIterable(value: object): boolean {
  return Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value);
}

/** The content in pieces of `pieceBytes`, and a last one that is shorter. Each is overwritten by the next. */
export async function* piecesOf(content: Content): AsyncGenerator<Buffer> {
  let piece: Buffer | undefined;
  let filled = 0;
  for await (let chunk of chunksOf(content)) {
    piece ??= Buffer.allocUnsafe(pieceBytes);
    while (chunk.length > 0) {
      const taken = chunk.subarray(0, pieceBytes - filled);
      piece.set(taken, filled);
      chunk = chunk.subarray(taken.length);
      filled = (filled + taken.length) % pieceBytes;
      if (filled === 0) yield piece;
    }
  }
  if (piece && filled > 0) yield piece.subarray(0, filled);
}
