/** The benchmarks' flags. */
export interface Settings {
  /** Words to find in the scenarios' files or names, as `pullrig run` takes them. */
  filter: string[];
  containerd?: string;
  /** How often each contender is timed. */
  rounds?: number;
}

/** The arguments of `pullrig run` that choose these cells. */
export function chosenCells({ filter, containerd }: Settings): string[] {
  return [...filter, ...(containerd ? ["--containerd", containerd] : [])];
}
