import { Turns, type EndTurn } from "../../support/turns.js";
import { lineage, type ImagePlan } from "./recipes.js";

/**
 * Decides when a build may start. The images that were put first never wait. Until they are there, the others get only
 * the cores that those cannot use; afterwards they all build at once.
 */
export class BuildOrder {
  /** For each image that was put first, its tag and then its ancestors'. */
  private readonly first: string[][] = [];
  private readonly settled = new Set<string>();
  private readonly others = new Turns(Infinity);

  constructor(private readonly cores: number) {}

  putFirst(plans: readonly ImagePlan[]): void {
    this.first.push(...plans.map(lineage));
    this.shareCores();
  }

  /** For an image whose parent is there. */
  async turnOf(tag: string): Promise<EndTurn> {
    return this.first.flat().includes(tag) ? () => {} : this.others.take();
  }

  /** The image was found, was built, or has failed. */
  settle(tag: string): void {
    this.settled.add(tag);
    this.shareCores();
  }

  private shareCores(): void {
    const nextBuilds = this.first.flatMap((tags) => {
      const nearestSettled = tags.findIndex((tag) => this.settled.has(tag));
      return (nearestSettled < 0 ? tags : tags.slice(0, nearestSettled)).slice(-1);
    });
    this.others.setLimit(nextBuilds.length > 0 ? this.cores - new Set(nextBuilds).size : Infinity);
  }
}
