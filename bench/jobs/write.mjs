import { connect } from "agones-ts/sdk";

const sdk = await connect();
await sdk.setLabel("map", "dust2");
await sdk.close();
