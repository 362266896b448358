import { containerd } from "./containerd/index.js";
import { none } from "./none/index.js";
import type { Runtime } from "./runtime.js";

export const runtimes = { containerd, none } satisfies Record<string, Runtime>;

export type RuntimeName = keyof typeof runtimes;
