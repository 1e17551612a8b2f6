// Prints the milliseconds that a fresh client takes to set and confirm 20 labels and 20 annotations.
// It uses the sidecar that the AGONES_SDK_* variables name. The optional argument is the httpClient.
import { connect } from "agones-ts/sdk";

const sdk = await connect({ httpClient: process.argv[2] });
const value = String(Date.now());
const keys = Array.from({ length: 20 }, (_, index) => `bench-${index}`);
const startedAt = performance.now();
await Promise.all([
  ...keys.map((key) => sdk.setLabel(key, value, { confirm: true })),
  ...keys.map((key) => sdk.setAnnotation(key, value, { confirm: true })),
]);
console.log(performance.now() - startedAt);
await sdk.close();
