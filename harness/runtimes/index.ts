import { containerd } from "./containerd/index.js";
import type { Runtime } from "./runtime.js";

export const runtimes = { containerd } satisfies Record<string, Runtime>;

export const defaultRuntime: Runtime = runtimes.containerd;
