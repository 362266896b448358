/** A file of a node, with the bytes that the node has. */
export interface FileOnNode {
  /** Absolute. */
  path: string;
  content: Buffer;
}

export interface Position {
  file: string;
  line: number;
}

export interface Placed extends Position {
  value: string;
}

export function placeOf({ file, line }: Position): string {
  return `${file}:${line}`;
}
