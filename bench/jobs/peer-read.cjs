// By `require`, which is the quicker way to load the official client.
const AgonesSDK = require("@google-cloud/agones-sdk");

async function main() {
  const sdk = new AgonesSDK();
  await sdk.connect();
  await sdk.getGameServer();
  sdk.close();
}
void main();
