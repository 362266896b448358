// Findings in the words that a terminal and a page share. No heading says more than its finding's basis.
import { groupsOf } from "../../evidence/groups-of.js";
import type { Finding } from "../findings.js";
import type { CauseJson, FindingJson, FixJson } from "./schema.js";

const headings: Record<Finding["basis"], { cause: string; fix: string }> = {
  proved: { cause: "Cause", fix: "Fix, proved in the lab" },
  reproduced: { cause: "Likely cause, replayed in the lab", fix: "Fix, not proved" },
  seen: { cause: "Cause, from the node's own evidence", fix: "Fix, not tested" },
  likely: { cause: "Possible cause", fix: "Fix, if that is the cause" },
};

/** Some causes, and the one fix that mends them. */
export interface Told {
  basis: Finding["basis"];
  causes: (CauseJson & { heading: string; place?: string })[];
  fix?: FixJson & { heading: string };
}

function placeOf({ file, line }: CauseJson): string | undefined {
  return file === null ? undefined : `${file}${line === null ? "" : `:${line}`}`;
}

export function tell(basis: Finding["basis"], causes: readonly CauseJson[], fix: FixJson): Told {
  const hasFix = fix.diff !== "" || fix.instructions.length > 0;
  return {
    basis,
    causes: causes.map((cause) => ({ ...cause, heading: headings[basis].cause, place: placeOf(cause) })),
    fix: hasFix ? { ...fix, heading: headings[basis].fix } : undefined,
  };
}

/** Causes that one fix mends together are told together. */
export function tellFindings(findings: readonly FindingJson[]): Told[] {
  const keyOf = ({ basis, code, fix }: FindingJson): unknown => [basis, fix, fix.steps.length === 0 && code];
  return groupsOf(findings, keyOf).map((group) => tell(group[0].basis, group, group[0].fix));
}
