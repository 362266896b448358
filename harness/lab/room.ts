import type { EndTurn, Turns } from "../support/turns.js";

/** One lab's place among those that may be open at once. */
export class Room {
  private turn: Promise<EndTurn>;

  constructor(private readonly rooms: Turns) {
    this.turn = rooms.take();
  }

  async entered(): Promise<void> {
    await this.turn;
  }

  /** Lets another lab have the place until `work` has settled, and resolves once it is back. */
  async lendDuring(work: Promise<unknown>): Promise<void> {
    const settled = Promise.allSettled([work]);
    this.turn = this.turn.then(async (end) => {
      end();
      await settled;
      return this.rooms.take();
    });
    await settled;
    await this.entered();
  }

  leave(): void {
    void this.turn.then((end) => end());
  }
}
