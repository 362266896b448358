/** Calling it again does nothing. */
export type EndTurn = () => void;

/** Lets a limited number of callers go on at once. Unlike p-limit's, its queue has ranks, and its limit may be 0. */
export class Turns {
  private readonly waiting: { rank: number; begin(end: EndTurn): void }[] = [];
  private readonly current = new Set<EndTurn>();

  constructor(private limit: number) {}

  /** A lower limit ends no turn that has begun. */
  setLimit(limit: number): void {
    this.limit = limit;
    this.admit();
  }

  /** Resolves when it is the caller's turn. The lowest rank goes first, and equal ranks go in the order of asking. */
  take(rank = 0): Promise<EndTurn> {
    return new Promise((begin) => {
      this.waiting.splice(this.waiting.findLastIndex((other) => other.rank <= rank) + 1, 0, { rank, begin });
      this.admit();
    });
  }

  private admit(): void {
    while (this.current.size < this.limit && this.waiting.length > 0) {
      const end = (): void => {
        this.current.delete(end);
        this.admit();
      };
      this.current.add(end);
      this.waiting.shift()?.begin(end);
    }
  }
}
