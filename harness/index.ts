import "./vitest/matchers.js";

export { expect } from "./vitest/expect.js";
export { scenario } from "./vitest/scenario.js";

export type { Containerd, ScenarioContext, ScenarioOptions } from "./lab/definition.js";
export type * from "./lab/public-types.js";
