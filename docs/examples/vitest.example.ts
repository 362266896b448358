import { pullrig } from "pullrig/vitest";
import { defineConfig } from "vitest/config";

export default defineConfig({ plugins: [pullrig()] });
