import { patchData, patchSpec } from "./helpers.ts";

const inGame = (fields) => ({ containers: [{ name: "game", ...fields }] });
const variable = (fields) => inGame({ env: [{ name: "KEY", ...fields }] });
const mount = (fields) => inGame({ volumeMounts: [{ mountPath: "/data", ...fields }] });
const fromSecret = { secretKeyRef: { name: "steam", key: "key" } };
const command = { command: ["true"] };

const CASES = [
  ["containers[game].env[KEY]", variable, "valueFrom", fromSecret, "value", "1"],
  ["containers[game].env[KEY]", variable, "value", "1", "valueFrom", fromSecret],
  [
    "containers[game].env[KEY].valueFrom",
    (valueFrom) => variable({ valueFrom }),
    "secretKeyRef",
    fromSecret.secretKeyRef,
    "fieldRef",
    { fieldPath: "metadata.name" },
  ],
  [
    "volumes[data]",
    (source) => ({ volumes: [{ name: "data", ...source }] }),
    "emptyDir",
    {},
    "hostPath",
    { path: "/data" },
  ],
  [
    "containers[game].livenessProbe",
    (livenessProbe) => inGame({ livenessProbe }),
    "exec",
    command,
    "httpGet",
    { port: 80 },
  ],
  [
    "containers[game].readinessProbe",
    (readinessProbe) => inGame({ readinessProbe }),
    "grpc",
    { port: 80 },
    "exec",
    command,
  ],
  [
    "containers[game].startupProbe",
    (startupProbe) => inGame({ startupProbe }),
    "exec",
    command,
    "tcpSocket",
    { port: 80 },
  ],
  [
    "containers[game].lifecycle.preStop",
    (preStop) => inGame({ lifecycle: { preStop } }),
    "exec",
    command,
    "sleep",
    { seconds: 5 },
  ],
  ["containers[game].volumeMounts[/data]", mount, "subPath", "a", "subPathExpr", "$(POD)"],
  [
    "resourceClaims[gpu]",
    (claim) => ({ resourceClaims: [{ name: "gpu", ...claim }] }),
    "resourceClaimName",
    "a",
    "resourceClaimTemplateName",
    "b",
  ],
];

describe.each(CASES)("%s, case %#", (path, spec, oldKey, oldValue, newKey, newValue) => {
  test(`${newKey} patched onto ${oldKey} gets a note with the fix`, () => {
    const { notes } = patchSpec(spec({ [oldKey]: oldValue }), spec({ [newKey]: newValue }));
    expect(notes).toMatchObject([
      { path: `spec.${path}`, message: expect.stringContaining(`add "${oldKey}: null"`) },
    ]);
  });

  test("the fix gives the new field alone, with no note", () => {
    const result = patchSpec(spec({ [oldKey]: oldValue }), spec({ [newKey]: newValue, [oldKey]: null }));
    expect(result).toEqual({ spec: spec({ [newKey]: newValue }), notes: [] });
  });
});

test("an empty value may stand beside valueFrom", () => {
  expect(patchSpec(variable({ value: "" }), variable({ valueFrom: fromSecret })).notes).toEqual([]);
});

test("a patch that gives both fields is told to keep one", () => {
  const { notes } = patchSpec(inGame({}), variable({ value: "1", valueFrom: fromSecret }));
  expect(notes).toMatchObject([{ message: expect.stringContaining("keep one") }]);
});

test("a PodDisruptionBudget takes one of its two limits", () => {
  const budget = (spec) => ({ kind: "PodDisruptionBudget", metadata: { name: "arena" }, spec });
  const { notes } = patchData(budget({ minAvailable: 1 }), budget({ maxUnavailable: 1 }));
  expect(notes).toMatchObject([{ path: "spec", message: expect.stringContaining('"minAvailable: null"') }]);
});
