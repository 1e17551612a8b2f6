import { readdirSync } from "node:fs";
import { join } from "node:path";
import { LISTABLE, startCluster, startProxy } from "../../packages/init-helpers/test/proxy/cluster.ts";
import { annotatedTokens } from "../../test/doubles/quilkin.ts";
import { repository } from "../../test/support/folders.ts";

const ENDPOINTS = {
  "mc-router": /^ap1\w{29}\.mc\.example\.com:25565$/,
  "cloudflare-spectrum": /^ap1\w{29}\.play\.example\.com:25565$/,
  "quilkin-http": /^play\.example\.com:7777$/,
};

test("every example is run here", () => {
  const expected = [...LISTABLE, "quilkin-annotation"].map((name) => `${name}.yaml`);
  expect(readdirSync(join(repository, "examples/proxies")).sort()).toEqual(expected.sort());
});

test.each(LISTABLE)(
  "%s: two servers register, one is released and the other reaped",
  async (example) => {
    const service = await startProxy(example);
    const cluster = await startCluster(service);
    const [first, second] = [
      await cluster.addServer("arena-1", 7001),
      await cluster.addServer("arena-2", 7002),
    ];
    for (const server of [first, second]) expect(await server.command("run")).toMatchObject({ code: 0 });
    expect(service.origins()).toEqual(["192.0.2.7:7001", "192.0.2.7:7002"]);
    expect(first.state().gameServer.annotations["agones.dev/sdk-connect"]).toMatch(ENDPOINTS[example]);

    expect(await first.command("release")).toMatchObject({ code: 0 });
    expect(service.origins()).toEqual(["192.0.2.7:7002"]);
    second.die();
    expect(await cluster.reap()).toMatchObject({ code: 0, stdout: expect.stringContaining("1 removed") });
    expect(service.origins()).toEqual([]);
  },
  30_000,
);

test("quilkin-annotation: Quilkin and a matchmaker see one token, until it is released", async () => {
  const cluster = await startCluster(await startProxy("quilkin-annotation"));
  const server = await cluster.addServer("arena-1", 7001);
  expect(await server.command("run")).toMatchObject({ code: 0 });
  const { token } = server.state().steps.proxy;
  const { annotations } = server.resource.metadata;
  expect(Buffer.from(token, "base64")).toHaveLength(16);
  expect(annotatedTokens(annotations)).toEqual([token]);
  expect(annotations["agones-ts.dev/routing-token"]).toBe(token);

  expect(await server.command("release")).toMatchObject({ code: 0 });
  expect(server.resource.metadata.annotations).toEqual({});
  expect(await cluster.reap()).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing to reap") });
}, 30_000);
