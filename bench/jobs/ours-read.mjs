import { connect } from "agones-ts/sdk";

const sdk = await connect();
await sdk.getGameServer();
await sdk.close();
