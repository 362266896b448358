import type { Rule } from "../../proxy/index.js";
import { parsePattern } from "../../proxy/pattern.js";
import type { Cell } from "./cell.js";

/** The cell's forward proxy. It allows every lab host until it is given rules. The last rule that matches decides. */
export class LabProxy {
  constructor(private readonly cell: Cell) {}

  get host(): string {
    return this.cell.network.proxy.name;
  }

  get port(): number {
    return this.cell.network.proxy.port;
  }

  get address(): string {
    return this.cell.network.proxy.address;
  }

  get url(): string {
    return `http://${this.host}:${this.port}`;
  }

  /** Makes the rules an allow-list: from now on, what no rule matches is denied. */
  allow(...patterns: string[]): void {
    this.addRules("allow", patterns);
    this.cell.network.proxy.config.otherwise = "deny";
  }

  deny(...patterns: string[]): void {
    this.addRules("deny", patterns);
  }

  private addRules(action: Rule["action"], patterns: string[]): void {
    patterns.forEach((pattern) => parsePattern(pattern));
    this.cell.network.proxy.config.rules.push(...patterns.map((pattern) => ({ action, pattern })));
    this.cell.networkChanged();
  }
}
