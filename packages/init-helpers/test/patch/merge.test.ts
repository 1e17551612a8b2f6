import { jsonLines, named, namesOf, ORDERS, patchData, patchSpec } from "./helpers.ts";

const nest = (path, value) => path.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);

describe.each(ORDERS)("under %s", (order) => {
  test.each(jsonLines("kubectl-differences.jsonl"))(
    "is right where kubectl $kubectl",
    ({ base, patch, result }) => {
      expect(patchSpec(base, patch, order).spec).toEqual(result);
    },
  );

  test.each([
    ["GameServer", "spec.template.spec"],
    ["GameServerSet", "spec.template.spec.template.spec"],
    ["Fleet", "spec.template.spec.template.spec"],
    ["Pod", "spec"],
    ["StatefulSet", "spec.template.spec"],
    ["CronJob", "spec.jobTemplate.spec.template.spec"],
  ])("the lists of a %s merge by key", (kind, path) => {
    const object = (env) => ({ kind, ...nest(path, { containers: [{ name: "game", env }] }) });
    const { result } = patchData(object(named("A")), object(named("A", "B").slice(1)), order);
    expect(result).toEqual(object(order === "append" ? named("A", "B") : named("B", "A")));
  });

  test.each([
    ["GameServer", "spec.ports"],
    ["Fleet", "spec.template.spec.ports"],
  ])("the ports of a %s merge by name, and an unnamed one stays", (kind, path) => {
    const object = (...ports) => ({ kind, ...nest(path, ports) });
    const base = object({ containerPort: 1 }, { name: "game", containerPort: 2, protocol: "UDP" });
    const patch = object({ name: "game", containerPort: 3 }, { name: "rcon", containerPort: 3 });
    expect(patchData(base, patch, order).result).toEqual(
      object(
        { containerPort: 1 },
        { name: "game", containerPort: 3, protocol: "UDP" },
        { name: "rcon", containerPort: 3 },
      ),
    );
  });

  test("null, delete, replace and $retainKeys work together", () => {
    const base = {
      hostname: "h",
      nodeSelector: { a: "1" },
      securityContext: { runAsUser: 1 },
      containers: named("a", "b"),
      imagePullSecrets: named("old"),
      volumes: [{ name: "v", emptyDir: {} }],
    };
    const patch = {
      hostname: null,
      nodeSelector: { $patch: "replace", b: "2", c: null },
      securityContext: { $patch: "delete" },
      affinity: { $patch: "delete" },
      containers: [{ name: "a", $patch: "delete" }],
      imagePullSecrets: [{ name: "new" }, { $patch: "replace" }],
      volumes: [{ name: "v", $retainKeys: ["name", "secret"], secret: { secretName: "s" } }],
    };
    expect(patchSpec(base, patch, order).spec).toEqual({
      nodeSelector: { b: "2" },
      securityContext: {},
      containers: named("b"),
      imagePullSecrets: named("new"),
      volumes: [{ name: "v", secret: { secretName: "s" } }],
    });
  });

  test("an item that is deleted and added keeps none of its old fields", () => {
    const patch = { containers: [{ name: "a", $patch: "delete" }, { name: "a", image: "2" }, { name: "c" }] };
    const { spec } = patchSpec({ containers: [{ name: "a", tty: true }, { name: "b" }] }, patch, order);
    expect(spec.containers).toContainEqual({ name: "a", image: "2" });
    expect(namesOf(spec.containers).sort()).toEqual(["a", "b", "c"]);
  });
});

describe("a list with no merge key", () => {
  const tolerations = [{ key: "a" }, { key: "b", effect: "NoExecute" }];

  test("is replaced, repeats and all", () => {
    const args = ["--a", "1", "--b", "1"];
    const { spec } = patchSpec(
      { containers: [{ name: "a", args: ["x"] }] },
      { containers: [{ name: "a", args }] },
    );
    expect(spec.containers[0].args).toEqual(args);
  });

  test("merges by whole item on $patch: merge", () => {
    const patch = [
      { $patch: "merge" },
      { effect: "NoExecute", key: "b" },
      { key: "c" },
      { key: "a", $patch: "delete" },
    ];
    expect(patchSpec({ tolerations }, { tolerations: patch }).spec.tolerations).toEqual([
      tolerations[1],
      { key: "c" },
    ]);
  });

  const rollout = (...containers) => ({ kind: "Rollout", spec: { containers } });
  const base = rollout({ name: "a", tty: true }, { name: "b" });

  test("gets a note when named items are lost", () => {
    expect(patchData(base, rollout({ name: "a" })).notes[0].message).toContain("loses b");
  });

  test("merges by name on $patch: merge", () => {
    expect(patchData(base, rollout({ $patch: "merge" }, { name: "a", image: "2" }))).toEqual({
      result: rollout({ name: "a", tty: true, image: "2" }, { name: "b" }),
      notes: [],
    });
  });
});

test("a Service's ports merge by number and protocol", () => {
  const service = (...ports) => ({ kind: "Service", spec: { ports } });
  const udp = { port: 53, protocol: "UDP" };
  const { result } = patchData(service({ port: 53 }, udp), service({ ...udp, name: "dns" }));
  expect(result).toEqual(service({ port: 53 }, { ...udp, name: "dns" }));
});

test.each([
  [
    { ports: [{ containerPort: 7, protocol: "UDP" }] },
    { ports: [{ containerPort: 7 }] },
    "ports[7/TCP]",
    "protocol: UDP",
  ],
  [{ env: named("A", "A") }, { env: [{ name: "A", value: "1" }] }, "env[A]", "the first is patched"],
])("an item that may not match the intended one gets a note: %j", (base, patch, path, message) => {
  const { notes } = patchSpec(
    { containers: [{ name: "a", ...base }] },
    { containers: [{ name: "a", ...patch }] },
  );
  expect(notes).toMatchObject([
    { path: `spec.containers[a].${path}`, message: expect.stringContaining(message) },
  ]);
});

test("keys such as __proto__ and $ref are data", () => {
  const spec = '{"__proto__":{"a":1},"constructor":[1],"$ref":"x"}';
  expect(JSON.stringify(patchSpec({}, JSON.parse(spec)).spec)).toBe(spec);
  expect({}.a).toBeUndefined();
});
