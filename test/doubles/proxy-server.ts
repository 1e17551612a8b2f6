import {
  type Answer,
  type HttpDouble,
  type Outcome,
  type RecordedRequest,
  startHttpServer,
} from "./http-server.ts";

export interface ProxyDouble extends HttpDouble {
  /**
   * Asked first. `serve` does what the service would, and gives its answer, so that a reply can be lost after
   * the work is done. With nothing returned, the request is served as usual.
   */
  intercept: ((request: RecordedRequest, serve: () => Answer) => Outcome | Promise<Outcome>) | undefined;
}

/** What the mock proxies share. */
export async function startProxyServer(serve: (request: RecordedRequest) => Answer): Promise<ProxyDouble> {
  const server = await startHttpServer(
    async (request) => (await double.intercept?.(request, () => serve(request))) ?? serve(request),
  );
  const double: ProxyDouble = { ...server, intercept: undefined };
  return double;
}
