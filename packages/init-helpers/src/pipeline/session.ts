import { resolve } from "node:path";
import { inspect } from "node:util";
import type { GameServer } from "#sdk";
import { Origin } from "../config/origin.ts";
import { readSecret } from "../config/read-secret.ts";
import { Secret, type SecretSource, Template } from "../config/values.ts";
import { portsByName } from "../output/game-server-env.ts";
import { InitError, type InitErrorOptions, messageOf } from "../support/errors.ts";
import { createLogger, type Logger, type LogSink, stderrSink } from "../support/log.ts";
import { Redactor } from "../support/redactor.ts";
import { type BuiltInRenderOptions, renderTemplate } from "../template/render.ts";
import type { BaseContext, StepResults } from "./step.ts";

export const DEFAULT_OUTPUT = "/agones-init";

/** What every hook of a built-in step gets. */
export interface Tools extends BaseContext {
  secret(source: Secret | SecretSource): string;
  /** The container's variables, less those that secret references name: what a child process may see. */
  visibleEnv(): Record<string, string>;
}

/** What templates see, and the function that renders them. */
export interface Scope {
  gameServer: GameServer;
  ports: Readonly<Record<string, number>>;
  steps: Readonly<StepResults>;
  env: Readonly<Record<string, string>>;
  render(template: Template | string, options?: BuiltInRenderOptions): Promise<string>;
}

export interface SessionOptions {
  output?: string | undefined;
  env?: Readonly<Record<string, string | undefined>> | undefined;
  log?: LogSink | undefined;
}

/** The state that one command shares among its steps: its variables, its secrets and its log. */
export class Session {
  readonly redactor = new Redactor();
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly log: Logger;
  output: string;
  readonly #sink: LogSink;
  readonly #hidden = new Set<string>();

  constructor({ output = DEFAULT_OUTPUT, env = process.env, log = stderrSink }: SessionOptions = {}) {
    this.output = resolve(output);
    this.env = env;
    this.#sink = ({ time, level, ...rest }) => log({ time, level, ...this.redactor.data(rest) });
    this.log = createLogger(this.#sink);
  }

  /** Hides a variable from templates and child processes, and its value from logs. */
  hideVariable(name: string): void {
    this.#hidden.add(name);
    this.redactor.add(this.env[name]?.trim() ?? "");
  }

  tools(step: string | undefined, signal: AbortSignal): Tools {
    return {
      signal,
      log: step === undefined ? this.log : createLogger(this.#sink, { step }),
      output: this.output,
      containerEnv: this.env,
      secret: (source) => this.#readSecret(source),
      visibleEnv: () => this.#visibleEnv(),
      markSecret: (value) => this.redactor.add(value),
    };
  }

  scope(gameServer: GameServer, steps: StepResults, exported: Iterable<[string, string]> = []): Scope {
    const env = { ...this.#visibleEnv(), ...Object.fromEntries(exported) };
    const names = { gameServer, ports: portsByName(gameServer), steps: { ...steps }, env };
    return {
      ...names,
      render: (template, options) =>
        renderTemplate(
          typeof template === "string" ? new Template(template) : template,
          names,
          this.redactor,
          options,
        ),
    };
  }

  /** An error that is safe to print whole. The cause is kept only if it holds no secret. */
  safeError(error: unknown, options: InitErrorOptions = {}): InitError {
    const original = error instanceof InitError ? error : undefined;
    const cause = original ? original.cause : error;
    const dump = inspect(cause, { depth: 10, maxStringLength: null });
    return new InitError(this.redactor.text(messageOf(error)), {
      code: original?.code,
      cause: this.redactor.holdsSecret(dump) ? undefined : cause,
      ...options,
    });
  }

  #readSecret(reference: Secret | SecretSource): string {
    const { source, origin } =
      reference instanceof Secret ? reference : { source: reference, origin: Origin.inCode("secret") };
    if ("env" in source) this.hideVariable(source.env);
    const secret = readSecret(source, origin, this.env);
    this.redactor.add(secret);
    return secret;
  }

  #visibleEnv(): Record<string, string> {
    return Object.fromEntries(
      Object.entries(this.env).filter(
        (entry): entry is [string, string] => entry[1] !== undefined && !this.#hidden.has(entry[0]),
      ),
    );
  }
}
