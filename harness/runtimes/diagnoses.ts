import type { RuntimeDiagnosis } from "../repro/diagnose/analysis.js";
import { containerdDiagnosis } from "./containerd/diagnosis.js";

/** By the runtime's name. */
export const runtimeDiagnoses: Record<string, RuntimeDiagnosis> = { containerd: containerdDiagnosis };
