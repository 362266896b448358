import { describe, expect, test } from "vitest";
import { dropIn, file, folder, inEnvironmentFile, mend, P, setupOf, textOf, variablesOf } from "./testing/cases.js";

describe("a unit's line", () => {
  test.each([
    ["one-pair-of-quotes", `Environment="HTTP_PROXY=${P} HTTPS_PROXY=${P} NO_PROXY=localhost"`],
    ["one-pair-of-quotes", `Environment='https_proxy=${P} no_proxy=localhost'`],
    ["curly-quotes", `Environment=“HTTPS_PROXY=${P}”`],
    ["curly-quotes", `Environment=HTTPS_PROXY=‘${P}’`],
    ["curly-quotes", `Environment="HTTPS_PROXY=${P}”`],
    ["curly-quotes", `Environment=„HTTP_PROXY=${P}“ \\\n  „HTTPS_PROXY=${P}“`],
    ["non-breaking-space", `\u00A0Environment="HTTPS_PROXY=${P}"`],
    ["non-breaking-space", `Environment="HTTP_PROXY=${P}"\u00A0"HTTPS_PROXY=${P}"`],
    ["spaces-around-equals", `Environment=HTTPS_PROXY = ${P}`],
    ["spaces-around-equals", `Environment="HTTPS_PROXY= ${P}"`],
    ["unbalanced-quotes", `Environment="HTTPS_PROXY=${P}`],
    ["unbalanced-quotes", `Environment=HTTPS_PROXY=${P}"`],
    ["trailing-comment", `Environment="HTTPS_PROXY=${P} # ask ops@corp.test"`],
    ["trailing-comment", `Environment=HTTPS_PROXY=${P} # was HTTPS_PROXY=http://old:80`],
    ["commas-between-assignments", `Environment="HTTP_PROXY=${P}","HTTPS_PROXY=${P}"`],
    ["commas-between-assignments", `Environment=HTTP_PROXY=${P},HTTPS_PROXY=${P}`],
    ["commas-between-assignments", `Environment="HTTPS_PROXY=${P}", "NO_PROXY=localhost"`],
    ["wrong-key", `environment="HTTPS_PROXY=${P}"`],
    ["wrong-key", `Enviroment="HTTPS_PROXY=${P}"`],
    ["wrong-key", `HTTPS_PROXY=${P}`],
    ["shell-syntax", `export HTTPS_PROXY=${P}`],
    ["shell-syntax", `Environment="export HTTPS_PROXY=${P}"`],
    ["line-not-applied", `Environment="HTTPS_PROXY: ${P}"`],
    ["shell-expansion", `Environment="HTTP_PROXY=${P}" "HTTPS_PROXY=\${HTTP_PROXY}"`],
    ["misspelt-variable", `Environment="HTTPS_PORXY=${P}"`],
    ["misspelt-variable", `Environment=Https_Proxy=${P}`],
    ["misspelt-variable", `Environment=HTTPS-PROXY=${P}`],
    ["http-proxy-only", `Environment=http_proxy=${P}`],
    ["all-proxy-only", `Environment=ALL_PROXY=${P}`],
    ["wrong-scheme", `Environment=HTTPS_PROXY=https://proxy.corp.test:3128`],
    ["wrong-scheme", `Environment=HTTPS_PROXY=socks5://proxy.corp.test:3128`],
    ["malformed-url", `Environment=HTTPS_PROXY=http:/proxy.corp.test:3128`],
    ["malformed-url", `Environment=HTTPS_PROXY=http://http://proxy.corp.test:3128`],
  ])("%s: %s", (code, line) => {
    const { causes, setup } = mend(setupOf([dropIn(line)]));
    const { HTTPS_PROXY, https_proxy } = variablesOf(setup);
    expect(causes).toEqual([`${code}:2`]);
    expect(HTTPS_PROXY ?? https_proxy).toBe(P);
  });

  test("is mended alone, with its ending and its other variables", () => {
    const around = (line: string) => `\uFEFF[Service]\r\n# caf\u00e9\r\n\t${line}\r\nRestart=always`;
    const broken = file(`${folder}/a.conf`, "drop-in", around(`Environment="GOGC=50 HTTPS_PROXY=${P}"`));
    expect(textOf(mend(setupOf([broken])).setup)).toBe(around(`Environment="GOGC=50" "HTTPS_PROXY=${P}"`));
  });

  test("keeps its style when only a value changes", () => {
    const line = (scheme: string) => `Environment=A=1 \\\n  HTTPS_PROXY=${scheme}://proxy.corp.test:3128 \\\n  B=2`;
    expect(textOf(mend(setupOf([dropIn(line("https"))])).setup)).toBe(`[Service]\n${line("http")}\n`);
  });

  test("is not blamed for a fault in a variable that the pull does not need", () => {
    const lines = `Environment=“HTTP_PROXY=${P}”\nEnvironment=“NO_PROXY=a”\nEnvironment=“HTTPS_PROXY=${P}”`;
    expect(mend(setupOf([dropIn(lines)])).causes).toEqual(["curly-quotes:4"]);
  });
});

test.each([
  ["shell-syntax", `export HTTPS_PROXY=${P}`],
  ["shell-syntax", `set HTTPS_PROXY="${P}"`],
  ["shell-syntax", `export HTTP_PROXY=${P}; export HTTPS_PROXY=${P}`],
  ["wrong-key", `Environment="HTTPS_PROXY=${P}"`],
  ["trailing-comment", `HTTPS_PROXY=${P} # corporate`],
  ["one-line-many-variables", `HTTP_PROXY=${P} HTTPS_PROXY=${P}`],
  ["byte-order-mark", `\uFEFFHTTPS_PROXY=${P}`],
  ["curly-quotes", `HTTPS_PROXY=“${P}”`],
  ["shell-expansion", `HTTPS_PROXY=$PROXY\nPROXY=${P}`],
])("an environment file's line, %s: %s", (code, line) => {
  const { causes, setup } = mend(setupOf(inEnvironmentFile(`${line}\n`)));
  expect(causes).toEqual([`${code}:1`]);
  expect(variablesOf(setup).HTTPS_PROXY).toBe(P);
});

describe("a login", () => {
  const url = (login: string) => `http://${login}@proxy.corp.test:3128`;
  test.each([
    ["percent-specifier", "svc:s3cr%40t", "svc", "s3cr@t"],
    ["percent-specifier", "svc:s3cr%ht", "svc", "s3cr%ht"],
    ["login-reserved-characters", "svc:s3cr%%t", "svc", "s3cr%t"],
    ["login-reserved-characters", "svc:s3cr#t", "svc", "s3cr#t"],
    ["login-reserved-characters", "svc:s3cr/t?:@x", "svc", "s3cr/t?:@x"],
    ["login-reserved-characters", "svc:s3cr #t a=b", "svc", "s3cr #t a=b"],
    ["login-backslash", "CORP\\svc:s3cret", "CORP\\svc", "s3cret"],
    ["login-backslash", "CORP\\\\tom:s3cret", "CORP\\tom", "s3cret"],
    ["login-backslash", "CORP\\jo:s3cret", "CORP\\jo", "s3cret"],
    ["login-quotes", "svc:'s3cret'", "svc", "s3cret"],
    ["login-quotes", 'svc:s3cr"t', "svc", 's3cr"t'],
  ])("%s: %s", (code, written, user, password) => {
    const broken = setupOf([dropIn(`Environment="HTTPS_PROXY=${url(written)}"`)]);
    const { causes, words } = mend(broken);
    expect(broken.network.proxy.login).toEqual({ user, password });
    expect(causes).toEqual([`${code}:2`]);
    expect(words.join()).not.toContain("s3cr");
  });

  test.each(["svc:p%%40ss", "svc:p@ss", "me@corp.test:a:b", "svc:pa$word", "CORP%%5Csvc:it's"])(
    "%s is sound",
    (login) => {
      expect(mend(setupOf([dropIn(`Environment="HTTPS_PROXY=${url(login)}"`)])).causes).toEqual([]);
    },
  );

  test("has %% only in a unit", () => {
    expect(mend(setupOf(inEnvironmentFile(`HTTPS_PROXY=${url("svc:p%%40ss")}`))).causes).toEqual([
      "login-doubled-percent:1",
    ]);
  });

  test.each([
    ["no-login", P],
    ["wrong-login", url("svc:old")],
  ])("%s, against a stated proxy", (code, value) => {
    const login = { user: "svc", password: "n%w $'\"" };
    const proxy = { host: "proxy.corp.test", port: 3128, tls: false, login, basis: "option" } as const;
    expect(mend(setupOf([dropIn(`Environment=HTTPS_PROXY=${value}`)], { proxy })).causes).toEqual([`${code}:2`]);
  });
});

test("every proxy line of a pasted block is mended with the one that the pull needs", () => {
  const block = [`HTTP_PROXY=${P}`, `HTTPS_PROXY=${P}`, "NO_PROXY=.corp.test"].map((one) => `Environment=“${one}”`);
  const { causes, setup } = mend(setupOf([dropIn(block.join("\n"))]));
  expect(causes).toEqual(["curly-quotes:3"]);
  expect(variablesOf(setup)).toEqual({ HTTP_PROXY: P, HTTPS_PROXY: P, NO_PROXY: ".corp.test" });
});
