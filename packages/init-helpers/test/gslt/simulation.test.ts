import { FAULTS, simulate } from "./simulation.ts";

const seed = Number(process.env.SIMULATION_SEED ?? 20260101);

test("2,000 lifetimes share no token, lose none, and leave only the foreign accounts", async () => {
  const { violations, seen, foreign, left } = await simulate({ seed, lifetimes: 2000 });
  expect(violations).toEqual([]);
  expect(left).toEqual(foreign);
  expect(seen.lifetimes).toBe(2000);
  const events = [...FAULTS, "killed", "adopted", "duplicate", "undone", "deleted", "reaped"];
  expect(events.filter((event) => !(seen[event] >= 10))).toEqual([]);
});

test("with the reaper's two lists swapped, live servers lose their tokens", async () => {
  const { violations } = await simulate({ seed, lifetimes: 500, swapLists: true });
  expect(violations).toContain("a live server lost its token");
});
