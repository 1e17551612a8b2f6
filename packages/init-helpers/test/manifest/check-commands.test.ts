// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell scripts
import fc from "fast-check";
import {
  configMap,
  env,
  errorIds,
  exec,
  findings,
  GATE_OFF,
  gameServer,
  native,
  ruleIds,
  shell,
} from "./check-support.ts";

const withNoSidecarYet = (init, rest) => errorIds(gameServer({ init, ...rest }), GATE_OFF);
const mounted = { volumeMounts: [{ name: "config", mountPath: "/config" }] };
const volumes = [{ name: "config", configMap: { name: "config" } }];

test.each([
  { command: ["agones-wait"] },
  { command: ["agones-init"], args: ["run"] },
  { args: ["agones-init", "run"] },
  { command: ["/app/node_modules/.bin/agones-init", "run", "--config=/c.yaml"] },
  { command: ["npx", "-y", "-p", "@agones-ts/init-helpers@0.1", "agones-init", "run"] },
  { command: ["npm", "exec", "--", "agones-wait"] },
  { command: ["pnpm", "exec", "agones-wait"] },
  { command: ["node", "--enable-source-maps", "/app/dist/bin/agones-init.cjs", "run"] },
  { command: ["/sbin/tini", "-s", "--", "agones-wait"] },
  { command: ["timeout", "-s", "KILL", "30s", "env", "A=b", "gosu", "game", "agones-wait"] },
  { command: ["/bin/bash", "-euo", "pipefail", "-c"], args: ["cd /app\nA=1 exec agones-init \\\n  run"] },
  { command: ["sh", "-ec", 'exec "$@"', "--", "agones-wait"] },
  { command: ["agones-wait", "--", "ls", "--help"] },
  { command: ["$(TOOL)"], ...env({ TOOL: "agones-wait" }) },
  shell("if ! agones-wait; then exit 1; fi"),
  shell("echo 'a # b'; sleep 1 & agones-wait >/dev/null 2>&1"),
  shell("cat <<-'END' >a\n\tit's\n\tEND\nagones-wait"),
  shell('echo "$(curl -s http://127.0.0.1:9358/gameserver)" > /out/gs.json'),
  shell("name=`wget -qO- localhost:${AGONES_SDK_HTTP_PORT}/gameserver`"),
  shell("curl localhost:$(AGONES_SDK_HTTP_PORT)/gameserver"),
  shell("nc -z localhost 9357"),
  shell("sudo -E agones-wait"),
  shell("pause=$((1<<tries))\nagones-wait"),
  shell("sleep 1 & agones-wait & wait"),
  shell("agones-wait & pid=$!; trap 'kill $pid' TERM; wait $pid"),
  shell("echo > /dev/tcp/127.0.0.1/9358"),
  { command: ["node", "-e", "fetch('http://[::1]:' + process.env.AGONES_SDK_HTTP_PORT)"] },
  env({ AGONES_SDK_TRANSPORT: "grpc" }),
  env({ SDK_URL: "http://localhost:9358" }),
  { name: "agones-init" },
  { image: "example.com:5000/team/agones-wait:1.0" },
  { image: "agones-init", args: ["run"] },
  { args: ["run", "--sdk-timeout=5s"] },
  { args: ["run", "--config", "/c.yaml"], volumeMounts: [{ name: "out", mountPath: "/agones-init" }] },
  { args: ["--for", "address", "--", "./setup"] },
  native({ startupProbe: exec("agones-wait") }),
  native({ command: ["agones-wait", "--", "./proxy"], startupProbe: exec("true") }),
  native({ lifecycle: { postStart: exec("agones-wait") } }),
])("needs the SDK: %j", (init) => {
  expect(withNoSidecarYet(init)).toEqual(["sidecar-order"]);
});

test.each([
  {},
  ...["check", "patch", "reap", "release", "--version"].map((name) => ({ command: ["agones-init", name] })),
  { command: ["agones-init", "run", "--dry-run"], ...env({ AGONES_SDK_TRANSPORT: "http" }) },
  { command: ["agones-init", "monitor", "-h"] },
  { command: ["agones-wait", "--help", "--", "agones-init", "run"] },
  { command: ["agones-init", "dev", "--", "agones-init", "run"] },
  { command: ["cp", "/usr/bin/agones-wait", "/tools/"] },
  { command: ["timeout", "5", "ls", "agones-wait"] },
  shell("# agones-wait\necho agones-wait; echo 'x; agones-wait' # ; agones-wait"),
  shell("command -v agones-wait && npm install agones-wait"),
  shell("cat > /tools/start <<END\nagones-wait\ncurl localhost:9358/ready\nEND"),
  shell('echo "sdk=localhost:9358 $AGONES_SDK_HTTP_PORT" > /out/game.cfg'),
  shell("agones-wait && touch /up &"),
  shell("(agones-wait; touch /up) &"),
  shell("agones-wait & ./fetch & wait $!"),
  shell("until agones-wait; do sleep 1; done &"),
  shell("curl example.com:9358/x localhost:19358 mylocalhost:9358; sleep 9358"),
  { image: "caddy", args: ["run", "--config", "/etc/caddy.json"] },
  { image: "example.com/agones-images/tools", args: ["run"] },
  { name: "agones-setup", args: ["run", "script.ts"] },
  { name: "agones-init", command: ["true"] },
  { name: "agones-init", args: ["release"] },
  { command: ["agones-wait"], ...env({ AGONES_SDK_GRPC_HOST: "sdk.example" }) },
  native({ command: ["agones-init", "monitor"] }),
  native({
    startupProbe: exec("true"),
    readinessProbe: exec("agones-wait"),
    lifecycle: { preStop: exec("agones-wait") },
  }),
])("does not hold up start-up for the SDK: %j", (init) => {
  expect(withNoSidecarYet(init)).toEqual([]);
});

test("bare arguments are ours when their config is", () => {
  const server = gameServer({ init: { args: ["run", "--config", "/config/a"], ...mounted }, volumes });
  expect(errorIds([server, configMap({ a: "steps: [{ uses: ports }]" })], GATE_OFF)).toEqual([
    "sidecar-order",
  ]);
  expect(errorIds([server, configMap({ a: "listen: 80" })], GATE_OFF)).toEqual([]);
  expect(errorIds([server, configMap({ a: "[" })], GATE_OFF)).toEqual([]);
});

test.each([[["sh", "/config/a"]], [["/config/a"]]])("follows %j into a ConfigMap", (command) => {
  const scripts = configMap(
    { a: "#!/bin/sh\n/config/a\n. /config/b", b: "agones-wait" },
    { namespace: "one" },
  );
  const server = gameServer({ init: { command, ...mounted }, volumes });
  expect(errorIds([server, scripts], GATE_OFF)).toEqual(["sidecar-order"]);
  expect(errorIds([{ ...server, metadata: { namespace: "two" } }, scripts], GATE_OFF)).toEqual([]);
});

describe("the annotation", () => {
  const annotated = (value) => ({ annotations: { "agones-ts.dev/needs-sdk": value } });

  test("opts containers in and out", () => {
    const server = gameServer({
      init: [{ command: ["agones-wait"] }, {}],
      ...annotated("setup=false, setup-1"),
    });
    expect(findings(server, GATE_OFF)).toMatchObject([{ rule: "sidecar-order", container: "setup-1" }]);
  });

  test("is read from the object too, and the Pod's wins", () => {
    const onObject = (rest) => ({ ...gameServer({ init: {}, ...rest }), metadata: annotated("setup") });
    expect(ruleIds(onObject(), GATE_OFF)).toEqual(["sidecar-order"]);
    expect(ruleIds(onObject(annotated("setup=false")), GATE_OFF)).toEqual([]);
  });

  test.each([
    ["setpu", 'did you mean "setup"?'],
    ["setup=yes", "NAME=true"],
  ])("%s gets a warning", (value, fix) => {
    expect(findings(gameServer({ init: {}, ...annotated(value) }))).toMatchObject([
      { rule: "bad-annotation", fix: expect.stringContaining(fix) },
    ]);
  });
});

test("any script is read to its end, and one with no sign of the SDK passes", () => {
  const pieces = fc.constantFrom(
    ..."$(){}`'\"\\#&|;<> \n!",
    "<<A",
    "A",
    "until",
    "done",
    ..."while true;do ,if ,then ,else ,fi,break,wait,for ".split(","),
    "sh -c ",
    "$@",
    "env",
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 40 }), (script) => {
      expect(withNoSidecarYet(shell(script.join("")))).toEqual([]);
    }),
    { seed: 6, numRuns: 300 },
  );
  for (const piece of ["$(", "(", "{ ", "a & } ", "while :; do a && break; ", "a & wait; "])
    expect(withNoSidecarYet(shell(piece.repeat(20_000)))).toEqual([]);
});
