import type { FindCause } from "../lab/verdict.js";

/** Loads the rules of `repro` only once a scenario has failed. */
export const findCause: FindCause = async (...evidence) =>
  (await import("../repro/likely-cause/index.js")).likelyCause(...evidence);
