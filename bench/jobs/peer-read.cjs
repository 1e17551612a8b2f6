// This uses `require`, because the official client loads faster that way than with `import`.
const AgonesSDK = require("@google-cloud/agones-sdk");

async function main() {
  const sdk = new AgonesSDK();
  await sdk.connect();
  await sdk.getGameServer();
  sdk.close();
}
void main();
