import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseColumns } from "../../../harness/lab/columns.js";
import type { Step } from "../../../harness/lab/index.js";
import type { Rig } from "../../../harness/lab/rig.js";
import { inTemporaryFolder } from "../../rig/command.js";
import { runRepro, type ReproRun } from "../repro-command.js";
import { carryOut, type Fix } from "./carry-out.js";
import { clutter, plantedSecret } from "./clutter.js";
import { makeLabCaPublic, runCollect } from "./collect.js";
import { machines, type Machine } from "./machines.js";
import type { Row } from "./row.js";
import { publicImage, Site } from "./site.js";

export interface AnsweredFinding {
  code: string;
  file?: string | null;
  line?: number | null;
  basis: string;
  explanation: string;
  fix?: Fix | null;
}

/** What a round trip reads from `repro.json`. */
interface Answer {
  verdict: string;
  runtime?: string;
  findings?: AnsweredFinding[];
  results: { fix: Fix }[];
}

export interface RoundTripResult {
  /** `refused` if `repro` wrote no answer. */
  verdict: string;
  runtime?: string;
  findings: AnsweredFinding[];
  /** What `repro` printed. */
  output: string;
  /** The node's own error, before the fix. */
  error: string;
  /** The pull worked after the answer's steps, and nothing else. */
  cured: boolean;
  /** The step that could not be carried out, or the error of the pull after the fix. */
  stillWrong?: string;
  /** The fix wrote a mask onto the node, or lost what the row keeps. */
  harmed: boolean;
  /** The archive, the output or a written file holds a planted secret. */
  leaked: boolean;
}

/** Builds the row's node, and hands it to `work` with its first pull, which must go as the row says. */
function withSite<T>(rig: Rig, row: Row, work: (site: Site, pull: Step) => Promise<T>): Promise<T> {
  const machine: Machine = machines[row.machine];
  const [column] = parseColumns(row.version ?? machine.version ?? "1.7");
  return rig.withLab(column!, async (lab) => {
    const image = await lab.publish(row.image ?? publicImage);
    const site = new Site(lab, await lab.node({ egress: "reject", ...machine.node, ...row.node }), machine, image);
    await makeLabCaPublic(site.node);
    for (const [path, content] of Object.entries(machine.files ?? {}))
      await site.node.write(path, content, content.startsWith("#!") ? { mode: 0o755 } : {});
    await clutter(site);
    await row.arrange(site);
    await site.restart();
    await row.later?.(site);
    const pull = await site.pull();
    if (pull.ok !== (row.healthy ?? false))
      throw new Error(`The row "${row.name}" is mislabelled: its pull ${pull.ok ? "works" : `fails. ${pull.message}`}`);
    return work(site, pull);
  });
}

/** Gives the archive alone to the real command. */
function repro(archive: Buffer, flags: string[]): Promise<ReproRun<Answer>> {
  return inTemporaryFolder((cwd) => {
    writeFileSync(join(cwd, "node.tar.gz"), archive);
    return runRepro(["node.tar.gz", ...flags], cwd);
  });
}

const masksWritten =
  "find /etc /opt /root /var -type f -size -64k -newer /root/node.tar.gz ! -path '/var/l*' -exec grep -l xxxx {} +";

/** Breaks a node, gives `repro` its archive, does to that node exactly what the answer says, and pulls. */
export function runRoundTrip(rig: Rig, row: Row): Promise<RoundTripResult> {
  return withSite(rig, row, async (site, { message }) => {
    const { archive, collected } = await runCollect(site.node, ["--probe", site.image, ...(row.collect ?? [])]);
    const { output, written, answer } = await repro(archive, site.machine.flags ?? []);
    const findings = answer?.findings ?? [];
    const fix = [...(answer?.results ?? []), ...findings].map((part) => part.fix).find((one) => one?.steps?.length);
    const stillWrong = fix ? await carryOut(site, fix) : "The answer has no steps.";
    const shown = [gunzipSync(archive).toString("latin1"), collected.stdout, collected.stderr, output, ...written];
    const lost = !stillWrong && row.keeps !== undefined && !(await site.node.run(row.keeps)).ok;
    return {
      verdict: answer?.verdict ?? "refused",
      runtime: answer?.runtime,
      findings,
      output,
      error: message,
      cured: stillWrong === undefined,
      stillWrong,
      harmed: lost || (await site.node.run(masksWritten)).stdout !== "",
      leaked: shown.some((text) => plantedSecret.test(text)),
    };
  });
}

/** Tests the row and not the product: the pull fails, and works after the row's own cure. Gives the first error. */
export function checkLabel(rig: Rig, row: Row): Promise<string> {
  return withSite(rig, row, async (site, { message }) => {
    await row.cure?.(site);
    await site.forgetFailedStarts();
    await site.restart();
    const pull = await site.pull();
    if (!pull.ok)
      throw new Error(`The cure of "${row.name}" does not work. Before: ${message}\nAfter: ${pull.message}`);
    return message;
  });
}
