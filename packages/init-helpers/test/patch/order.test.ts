import { jsonLines, named, namesOf, ORDERS, patchData, patchSpec, SIDECAR } from "./helpers.ts";

const containers = (...names) => names.map((name) => ({ name, image: "x" }));

function orderAfter(base, patch, order, list = "initContainers") {
  const { spec, notes } = patchSpec({ [list]: named(...base) }, { [list]: containers(...patch) }, order);
  return { names: namesOf(spec[list]), notes };
}

/** Asserts relative order alone: other items may stand anywhere. */
function expectInOrder(names, expected) {
  expect(names.filter((name) => expected.includes(name))).toEqual(expected);
}

describe.each(jsonLines("list-order.jsonl"))("$patch onto $base", ({ base, patch, result }) => {
  test("has kubectl's order by default", () => expectInOrder(orderAfter(base, patch).names, result));

  test("keeps that order behind the sidecar", () => {
    expectInOrder(orderAfter([SIDECAR, ...base], patch).names, [SIDECAR, ...result]);
  });

  test("has new items last under append", () => {
    expectInOrder(orderAfter(base, patch, "append").names, [...new Set([...base, ...patch])]);
  });
});

test.each([
  ["prepend", ["a", "new"], ["a", "new", "b", "c"]],
  ["append", ["a", "new"], ["a", "b", "c", "new"]],
  ["prepend", ["new", "c"], ["new", "a", "b", "c"]],
  ["append", ["new", "c"], ["a", "b", "new", "c"]],
  ["prepend", ["c", "new", "b", "a"], ["c", "new", "b", "a"]],
  ["append", ["c", "new", "b", "a"], ["c", "new", "b", "a"]],
])("under %s, $setElementOrder %j gives %j", (order, wanted, expected) => {
  const patch = { "$setElementOrder/initContainers": named(...wanted), initContainers: named("new") };
  const { spec } = patchSpec({ initContainers: named("a", "b", "c") }, patch, order);
  expect(Object.keys(spec)).toEqual(["initContainers"]);
  expectInOrder(namesOf(spec.initContainers), expected);
});

describe("the Agones sidecar", () => {
  test.each(["initContainers", "containers"])("stays first in %s, with a note", (list) => {
    const { names, notes } = orderAfter([SIDECAR, "a"], ["new"], "prepend", list);
    expect(names[0]).toBe(SIDECAR);
    expectInOrder(names, ["new", "a"]);
    const message = expect.stringContaining(`new would come before ${SIDECAR}`);
    expect(notes).toEqual([{ file: "patch", line: 1, path: `spec.${list}`, message }]);
  });

  test("needs no note when the patch anchors on it", () => {
    expect(orderAfter([SIDECAR, "a"], [SIDECAR, "new"]).notes).toEqual([]);
  });

  test("needs no note under append", () => {
    expect(orderAfter([SIDECAR, "a"], ["new"], "append").notes).toEqual([]);
  });

  describe.each(ORDERS)("under %s", (order) => {
    test.each([
      ["$setElementOrder", [SIDECAR, "a"], { "$setElementOrder/initContainers": named("a", SIDECAR) }],
      [
        "a replaced list",
        [SIDECAR],
        { initContainers: [{ $patch: "replace" }, ...containers("a", SIDECAR)] },
      ],
      ["a patch that adds it", ["a"], { initContainers: containers("a", SIDECAR) }],
      ["a base that has it late", ["a", SIDECAR], { initContainers: named("a") }],
    ])("comes first despite %s", (_, base, patch) => {
      const { spec, notes } = patchSpec({ initContainers: named(...base) }, patch, order);
      expect(spec.initContainers[0].name).toBe(SIDECAR);
      expect(notes).toHaveLength(1);
    });
  });

  test("is not moved ahead of the game among ordinary containers", () => {
    expectInOrder(orderAfter(["game", SIDECAR], ["game"], "prepend", "containers").names, ["game", SIDECAR]);
  });

  test("can be deleted, with a note", () => {
    const patch = { initContainers: [{ name: SIDECAR, $patch: "delete" }] };
    const { result, notes } = patchData(
      { kind: "Pod", spec: { initContainers: named(SIDECAR) } },
      { spec: patch },
    );
    expect(result.spec.initContainers).toEqual([]);
    expect(notes[0].message).toContain("removes");
  });
});
