import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const tests = ["**/*.test.ts", "**/testing/**", "test/**"];

export default defineConfig(
  { ignores: ["dist", "pullrig-results"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["{harness,proxy,scenarios,bench,scripts}/**/*.ts"],
    ignores: tests,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
    },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["harness/evidence/**/*.ts"],
    ignores: tests,
    rules: { "no-restricted-globals": ["error", "process", "console", "fetch", "setTimeout", "setInterval"] },
  },
);
