// Shows a distribution's template to containerd's own rules as if it were the config of containerd.service.
import type { NodeFile } from "../../customer.js";
import type { CauseCheck, PullAnalysis } from "../../analysis/analysis.js";
import type { Remedy } from "../../findings.js";
import { ownFile } from "../../own-files.js";
import type { SetupFile } from "../../setup.js";
import { containerdService } from "../../../runtimes/containerd/paths.js";

export interface ConfigSource {
  /** The customer's template, or one of ours that stands for the stock one. */
  template: NodeFile;
  /** Gives a line as containerd gets it. */
  render(line: string): string;
}

const linesOf = ({ content }: NodeFile): string[] => content.toString("latin1").split("\n");

function withLines(file: SetupFile, change: (line: string) => string): SetupFile {
  return { ...file, content: Buffer.from(linesOf(file).map(change).join("\n"), "latin1") };
}

export function rendered({ template, render }: ConfigSource): NodeFile {
  return withLines(template, render);
}

export function asContainerds(files: readonly NodeFile[], source: ConfigSource): NodeFile[] {
  const { path } = source.template;
  const unit = ["[Service]", `ExecStart=containerd --config ${path}`];
  return [
    ...files.filter((file) => file.path !== path && !file.path.includes(`/${containerdService.unit}`)),
    rendered(source),
    ownFile(`/etc/systemd/system.control/${containerdService.unit}`, "unit", unit),
  ];
}

export class ContainerdView {
  private readonly seen: PullAnalysis;

  constructor(
    private readonly analysis: PullAnalysis,
    private readonly source: ConfigSource,
  ) {
    const { setup } = analysis;
    this.seen = { ...analysis, setup: { ...setup, files: asContainerds(setup.files, source) } };
  }

  check(cause: CauseCheck): ReturnType<CauseCheck> {
    const diagnosis = cause(this.seen);
    return diagnosis && { ...diagnosis, remedy: this.remedy(() => diagnosis.remedy) };
  }

  /** Gives the remedy as a change to the customer's own files, or undefined if it edits a template that the input lacks. */
  remedy(find: (analysis: PullAnalysis) => Remedy | undefined): Remedy | undefined {
    const remedy = find(this.seen);
    if (!remedy) return undefined;
    const { template, render } = this.source;
    const [own, before, after] = [this.analysis.setup.files, this.seen.setup.files, remedy.setup.files];
    const changed = after.filter((file) => !before.includes(file));
    if (changed.some(({ path }) => path === template.path) && !own.includes(template)) return undefined;

    const written = new Map(linesOf(template).map((line) => [render(line), line]));
    const restored = (file: SetupFile): SetupFile =>
      file.path === template.path ? withLines(file, (line) => written.get(line) ?? line) : file;
    const isUntouched = ({ path }: NodeFile): boolean =>
      before.every((file) => file.path !== path || after.includes(file));
    return { ...remedy, setup: { ...remedy.setup, files: [...own.filter(isUntouched), ...changed.map(restored)] } };
  }
}
