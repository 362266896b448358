import type { Engine } from "../engine/connect.js";

/** The engine's code is loaded only here, so that commands which need none start quickly. */
export async function withEngine<Result>(action: (engine: Engine) => Promise<Result>): Promise<Result> {
  const { acquireEngine } = await import("../engine/connect.js");
  const engine = await acquireEngine();
  try {
    return await action(engine);
  } finally {
    await engine.release();
  }
}
