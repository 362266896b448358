import { formatBytes, wholeWords } from "../../evidence/excerpt.js";
import { maskEchoes } from "../../formats/secrets/echoes.js";
import { secretPlaces } from "../../formats/secrets/places.js";
import { Redactor } from "../../formats/secrets/redactor.js";
import { meaningOf } from "../../formats/secrets/spellings.js";
import { wordsIn } from "../../formats/secrets/word-finder.js";
import { asUtf8 } from "../../formats/text.js";
import type { Customer } from "../customer.js";
import { madeUpLogin, type Setup } from "../setup.js";
import { longLine, tellingParts, fileTextOf } from "./lines.js";
import { ShownLines } from "./shown-lines.js";

const shownCharacters = 400;

function assignments(variables: Record<string, string> = {}): string[] {
  return Object.entries(variables).map(([name, value]) => `${name}=${value.slice(0, longLine)}`);
}

/** Every text of a set-up in which a secret may stand. */
export function textsOf({ files, clientEnv, staleEnvironment, clientArgs }: Setup): string[] {
  const texts = files.flatMap(({ role, holds = role, content }) =>
    holds === "certificate" ? [] : tellingParts(asUtf8(content)),
  );
  return [...texts, ...assignments(clientEnv), ...assignments(staleEnvironment), clientArgs.join(" ")];
}

/** Long words with both letters and digits, which no sentence of a report needs. */
function oddWords(text: string): string[] {
  return (text.match(/[\w+-]{8,512}/g) ?? []).filter((word) => /\d/.test(word) && /[a-z]/i.test(word));
}

interface SecretSources {
  customer: Customer;
  setup: Setup;
  logged?: { message: string };
  /** The variables that daemons had in the lab. */
  environments?: (Record<string, string> | undefined)[];
}

/** The redaction step of an answer, taught by all that the customer gave and by the set-ups that fixes made. */
export class Secrets extends Redactor {
  private readonly lines = new ShownLines();
  /** `collect` or sos has masked parts of the files, so the node's own lines may differ from ours. */
  readonly inputIsMasked: boolean;

  constructor({ customer, setup, logged, environments = [] }: SecretSources, fixed: readonly Setup[] = []) {
    super();
    this.inputIsMasked = customer.passwordsMasked;
    const setups = [setup, ...fixed];
    for (const { files, network, runtime } of setups) {
      this.lines.add(files, runtime);
      if (network.proxy.login && network.proxy.login !== madeUpLogin)
        this.add(network.proxy.login.password, network.proxy.login.user);
    }
    const inputs = new Set([{ ...setup, files: customer.files }, ...setups].flatMap(textsOf));
    const texts = [
      ...inputs,
      ...assignments(customer.runningEnvironment),
      ...customer.outsideSettings.flatMap(({ name, value }) => assignments({ [name]: value })),
      ...environments.flatMap(assignments),
      logged?.message ?? "",
    ];
    const places = [...texts.flatMap(secretPlaces), ...this.lines.places];
    const named = setups.flatMap(({ files, image, network, clientArgs, clientEnv }) => [
      ...[
        image,
        JSON.stringify({ ...network, proxy: network.proxy.host }),
        clientArgs.join(" "),
        ...assignments(clientEnv),
      ],
      ...files.map(({ path }) => path),
    ]);
    const shownText = super.redact([this.lines.text(), ...named].join("\n"));
    this.learn(places, shownText);

    // Programs cut a login's password at a reserved character and echo a part. The customer's log may echo what was left out.
    const pieces = places.flatMap(({ secret, user }) =>
      user !== undefined ? meaningOf(secret).split(/[\s"'\\#/?@%:,;$]+/) : [],
    );
    const odd = [...inputs].flatMap(oddWords).filter((word) => word.toLowerCase() !== setup.runtime.name);
    const words = [...new Set([...pieces, ...odd])];
    const shown = wordsIn(shownText, words);
    for (const word of words) if (!shown.has(word)) this.add(word);
  }

  override redact(text: string): string {
    return maskEchoes(super.redact(text));
  }

  /** A line of a file without its end, with `***` for all that may not be shown. */
  masked(line: Buffer): string {
    return this.redact(fileTextOf(this.lines.of(line)).text).replace(/\r?\n$/, "");
  }

  /** A password that is already written as `***` counts too: the node's own line differs from ours. */
  areIn(line: Buffer): boolean {
    const text = fileTextOf(line).text.replace(/\r?\n$/, "");
    return secretPlaces(text).length > 0 || this.masked(line) !== text;
  }

  /** A masked line, cut short past `limit`. */
  quote(line: Buffer, limit = shownCharacters): string {
    const text = this.masked(line);
    if (text.length <= limit) return text;
    return `${wholeWords(text.slice(0, shownCharacters / 2))}… (${formatBytes(line.length)})`;
  }
}
