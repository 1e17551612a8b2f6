// Prints GetGameServer calls per second over gRPC. Arguments: ours | peer, and the number of concurrent calls.
const [client, inFlight] = [process.argv[2], Number(process.argv[3])];

async function open() {
  if (client === "ours") return (await import("agones-ts/sdk")).connect({ transport: "grpc" });
  const peer = new (await import("@google-cloud/agones-sdk")).default();
  await peer.connect();
  return peer;
}

async function callsPerSecond(sdk, calls) {
  let left = calls;
  const startedAt = performance.now();
  const caller = async () => {
    while (left-- > 0) await sdk.getGameServer();
  };
  await Promise.all(Array.from({ length: inFlight }, caller));
  return (calls / (performance.now() - startedAt)) * 1000;
}

const sdk = await open();
await callsPerSecond(sdk, 2000);
console.log(await callsPerSecond(sdk, 5000));
await sdk.close();
