import { connect } from "agones-ts/sdk";

const sdk = await connect({ httpClient: process.argv[2] });
await sdk.setLabel("map", "dust2");
await sdk.close();
