import { fleet, GSLT, inject, namesOf, podOf } from "./helpers.ts";

test("a pull secret that is added to an injected Fleet reaches its reaper, which keeps its own", async () => {
  const config = { steps: [GSLT] };
  const { objects, pod, cronJob } = await inject(fleet(), { config });
  pod.imagePullSecrets = [{ name: "registry" }];
  podOf(cronJob).imagePullSecrets = [{ name: "own" }];
  const again = await inject(objects, { config });
  expect(namesOf(podOf(again.cronJob).imagePullSecrets)).toEqual(["own", "registry"]);
});
