// Stands in for a game. agones-wait sends the health pings; calling Ready is up to the game.
import { connect } from "@agones-ts/sdk";

const sdk = await connect();
await sdk.ready({ confirm: true });
const { address, ports } = await sdk.waitFor(({ state }) => state === "Allocated");
console.log(`playing a match on ${address}:${ports[0].port}`);
await sdk.shutdown({ confirm: true });
await sdk.close();
