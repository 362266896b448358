export const exitStatus = { ok: 0, failed: 1, usage: 2, rigError: 3 } as const;

/** The user's input is wrong. The message names the cause and the next step. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** The machine or the lab is broken. It says nothing about containerd, and never satisfies an expectation. */
export class RigError extends Error {
  override readonly name = "RigError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
