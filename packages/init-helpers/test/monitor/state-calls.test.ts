import { failuresOf, SEEDS } from "../../../sdk/test/support/simulation.ts";
import { allocationOf, GameServerView } from "../../src/monitor/game-server-view.ts";
import { StateCalls } from "../../src/monitor/state-calls.ts";

/** Time enough to reconnect, see an allocation and call Allocate. A later allocation cannot be saved in time. */
const REACTION_MS = 250;

test(
  "the monitor's calls leave a newer allocation Allocated",
  async () => {
    let rescues = 0;
    const failures = await failuresOf(SEEDS, ["Scheduled", "Ready"], async (world, advance) => {
      const { random, sdk, store } = world;
      const note = (message) => world.note(`monitor: ${message}`);
      // The worst moment for trouble is while the monitor's Allocate is on its way.
      const warn = (message) => {
        note(message);
        if (!message.includes("allocated again") || random.chance(0.5)) return;
        setTimeout(() => trouble(random.pick(["disconnect", "restart"])), random.below(8));
      };
      const trouble = (event) => {
        match.troubledAt = Date.now();
        world[event]();
      };
      const log = { info() {}, warn, error: note };
      const stop = new AbortController();
      const view = new GameServerView(sdk, store.gameServer, log);
      const calls = new StateCalls({ sdk, view, log, signal: stop.signal }, Promise.resolve());
      const whenEmpty = random.pick(["ready", "ready", "shutdown"]);

      let match = { number: 0 };
      let endedMatch = 0;
      let undone = false;
      world.describeCall = () => ({ endedMatch });
      world.onUndo = (call) => {
        if (call.endedMatch === match.number) return;
        undone = true;
        if (Date.now() - Math.max(match.startedAt, match.troubledAt) > REACTION_MS)
          world.violate(`${call.state} was stored over a newer allocation that there was time to save`);
      };
      const probes = setInterval(() => {
        const probed = match;
        const allocation = allocationOf(view.current);
        const isEmpty = (now) =>
          probed.isOver && now.state === "Allocated" && allocationOf(now) === allocation;
        const logReason = () => {
          endedMatch = probed.number;
        };
        if (view.pastStartUp) calls.request({ call: whenEmpty, isStillNeeded: isEmpty, logReason });
        else calls.request({ call: "ready", isStillNeeded: ({ state }) => state === "Scheduled", logReason });
      }, 250);

      const allocate = () => {
        if (world.allocate()) match = { number: match.number + 1, startedAt: Date.now(), troubledAt: 0 };
      };
      for (let step = 0; step < 16; step++) {
        const event = random.pick(["allocate", "allocate", "empty", "empty", "disconnect", "restart"]);
        if (event === "allocate") allocate();
        else if (event === "empty") match.isOver = true;
        else trouble(event);
        await advance(random.pick([20, 40, 200, 400, 700]) + random.below(20));
        if (!undone) continue;
        // Shutdown is final, but a Ready that came too late to be replaced can be taken back.
        match.isOver = false;
        if (random.chance(0.5)) world.restart();
        await advance(8000);
        if (world.state === "Ready") world.violate("a live match was left Ready");
        undone = false;
      }
      rescues += world.history.filter((line) => line.endsWith("queued Allocated")).length;
      clearInterval(probes);
      stop.abort();
    });
    expect(failures).toEqual([]);
    expect(rescues).toBeGreaterThan(SEEDS.length / 10);
  },
  30_000 + SEEDS.length * 100,
);
