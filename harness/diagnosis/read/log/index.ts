export { findFailures } from "./failures.js";
export type { LoggedFailure } from "./logged-failure.js";
export { readLog } from "./read-log.js";
export { findGap } from "./gap.js";
export { directFailures, failedDials, isPrivateAddress, isPublicRegistry, proxySchemesIn } from "./clues.js";
export { identityOf, parseError, type ParsedError } from "./parse-error.js";
export { errorsOfJournals, errorsOfLog, showsAPull } from "./standing.js";
export { findComplaints } from "./complaints.js";
export { shellVariablesIn } from "./shell-variables.js";
