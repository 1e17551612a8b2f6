import * as v from "valibot";
import {
  choice,
  duration,
  durationOrNone,
  envName,
  type Field,
  flag,
  integer,
  listOf,
  mapOf,
  nonEmptyText,
  oneOf,
  type Scalar,
  secret,
  section,
  tagged,
  template,
  text,
} from "../options/fields.ts";
import { isMapping } from "../support/is-mapping.ts";
import { templateFile } from "../template/files.ts";

/** A port's name holds a letter, so anything else is meant as a number. */
const port: Field<Scalar, number | string> = choice(
  { number: integer(1, 65_535), name: nonEmptyText },
  (input) => (typeof input === "string" && /[a-z]/i.test(input) ? "name" : "number"),
);

const probeKeys = {
  /** A name from the GameServer's `spec.ports`, or the number that the game binds inside the Pod. */
  port,
  /** Default: whichever answers of 127.0.0.1, ::1 and the Pod's IP addresses. */
  host: v.optional(template),
  /** From the start of one probe to the start of the next. */
  interval: v.optional(duration, "2s"),
  /** The limit for one probe. */
  timeout: v.optional(duration, "2s"),
  /** Passes in a row before the game counts as up. */
  successThreshold: v.optional(integer(1, 1000), 1),
  /** Failures in a row before health pings stop. */
  failureThreshold: v.optional(integer(1, 1000), 3),
};

const urlPath = v.pipe(text, v.regex(/^\/[^\s#]*$/, "expected a path such as /healthz, with no spaces or #"));
const headerName = v.pipe(v.string(), v.regex(/^[\w!#$%&'*+.^`|~-]+$/, "is no HTTP header's name"));
const templateOrSecret = choice({ template, secret }, (input) => (isMapping(input) ? "secret" : "template"));

const probe = tagged("type", {
  tcp: section({ type: v.literal("tcp"), ...probeKeys }),
  http: section({
    type: v.literal("http"),
    ...probeKeys,
    /** What to GET. A status from 200 to 399 passes. */
    path: v.optional(urlPath, "/"),
    /** Under `https` the certificate is not checked, as in Kubernetes' own probes. */
    scheme: v.optional(oneOf(["http", "https"]), "http"),
    /** Each value is a template or a secret reference. */
    headers: v.optional(mapOf(templateOrSecret, headerName), {}),
  }),
  a2s: section({
    type: v.literal("a2s"),
    ...probeKeys,
    /** Whether bots count as players. */
    countBots: v.optional(flag, false),
  }),
  minecraft: section({ type: v.literal("minecraft"), ...probeKeys }),
});

/** Whoever allocates the server must not get to choose the program. */
const command = v.pipe(
  listOf(template),
  v.check(
    (words) => Boolean(words[0]?.source && words[0].isLiteral),
    "must start with the program's name, as plain text",
  ),
);

const keys = section({
  /** How to tell that the game is up. */
  probe,
  /** How long the game may take to pass its first probe, from the monitor's first start. */
  startupGrace: v.optional(durationOrNone, "10m"),
  /** The counter that mirrors the game's player count and capacity. */
  counter: v.optional(nonEmptyText),
  /** Ends an Allocated server that has no players. */
  whenEmpty: v.optional(
    section({
      /** How long it must be empty without a break. */
      after: duration,
      /** `ready` offers the same server for the next allocation. */
      action: v.optional(oneOf(["shutdown", "ready"]), "shutdown"),
    }),
  ),
  /** What to do once for each allocation, after `agones.json` is updated. */
  onAllocation: v.optional(
    section({
      /** Templates to render, before the command runs. */
      files: v.optional(listOf(templateFile), []),
      /** The program and its arguments. Arguments are templates, and no shell sees them. */
      command: v.optional(command),
      /** More variables for the command: templates, or secret references. */
      env: v.optional(mapOf(templateOrSecret, envName), {}),
      /** The limit for the command. */
      timeout: v.optional(duration, "1m"),
    }),
  ),
  /** Runs the `release` clean-up on SIGTERM, if the game is gone or the GameServer is being deleted. */
  release: v.optional(flag, false),
});

export type MonitorOptions = v.InferOutput<typeof keys>;
export type ProbeOptions = MonitorOptions["probe"];

const NEEDS_PLAYERS = "needs a player count, which only an a2s or minecraft probe gives";
const countsPlayers = ({ probe }: MonitorOptions): boolean => ["a2s", "minecraft"].includes(probe.type);

export const monitorOptions = v.pipe(
  keys,
  v.forward(
    v.check((options) => options.counter === undefined || countsPlayers(options), NEEDS_PLAYERS),
    ["counter"],
  ),
  v.forward(
    v.check((options) => options.whenEmpty === undefined || countsPlayers(options), NEEDS_PLAYERS),
    ["whenEmpty"],
  ),
);
