import * as v from "valibot";
import {
  baseUrl,
  flag,
  integer,
  nonEmptyText,
  oneOf,
  section,
  tagged,
  template,
  templateWith,
} from "../../options/fields.ts";
import { headers } from "../../options/request-parts.ts";
import { listing, registration, removal } from "./http/options.ts";

const originKeys = {
  /** The name of the port to register. Default: the first. */
  port: v.optional(nonEmptyText),
  /** The address to register. Default: `GAMESERVER_ADDRESS`, which the `ports` step can choose. */
  address: v.optional(template),
};

const quilkinKeys = {
  /** What players dial: the address of your Quilkin proxies, such as `play.example.com:7777`. */
  endpoint: template,
  /** The routing token's length. It must equal the size in Quilkin's Capture filter. Default: 16. */
  tokenBytes: v.optional(integer(3, 64), 16),
};

const quilkinAnnotation = section({
  provider: oneOf(["quilkin-annotation"]),
  ...quilkinKeys,
  /** The name of the port that players must reach. The step fails unless it is the first. */
  port: v.optional(nonEmptyText),
});

const quilkinHttp = section({
  provider: oneOf(["quilkin-http"]),
  /** Where Quilkin's HTTP provider listens. */
  apiUrl: baseUrl,
  ...quilkinKeys,
  ...originKeys,
});

const http = section({
  provider: oneOf(["http"]),
  /** Each request's `path` is added to this. It is no template. */
  apiUrl: baseUrl,
  /** Sent with every request. */
  headers: v.optional(headers, {}),
  /** Names this server's entry, from `owner` or `gameServer.name`. `reap` needs `owner`. Default: `{{ owner }}`. */
  key: v.optional(templateWith(["owner"]), "{{ owner }}"),
  /** Creates the entry. */
  register: registration,
  /** Reads every entry: for `reap`, and in place of `find`. */
  list: v.optional(listing([])),
  /** Reads this server's entry. HTTP 404 means that there is none. */
  find: v.optional(listing(["key"])),
  /** Removes one entry. HTTP 404 means that it is gone. */
  remove: v.optional(removal),
  /** What players dial. It also sees `key`, `origin`, and `entry` as the proxy gave it. */
  endpoint: templateWith(["key", "origin", "entry"]),
  ...originKeys,
  /** Registers a DNS name as it is, in place of its IP address. Default: false. */
  allowDnsName: v.optional(flag, false),
});

export const options = tagged("provider", {
  "quilkin-annotation": quilkinAnnotation,
  "quilkin-http": quilkinHttp,
  http,
});

export type Options = v.InferOutput<typeof options>;
export type QuilkinAnnotationOptions = v.InferOutput<typeof quilkinAnnotation>;
export type QuilkinHttpOptions = v.InferOutput<typeof quilkinHttp>;
export type HttpOptions = v.InferOutput<typeof http>;
