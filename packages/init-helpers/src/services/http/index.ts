// Outbound HTTP for every service but the Agones sidecar. undici loads with the first request.
export { type Download, download } from "./download.ts";
export { HttpError, ReplyTooLargeError, retryAfterMs, statusError } from "./errors.ts";
export { type BoundedRequest, type Reply, request } from "./request.ts";
export { displayUrl } from "./send.ts";
export type { HttpContext, TlsOptions } from "./types.ts";
