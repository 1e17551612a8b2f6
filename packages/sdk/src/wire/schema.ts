export type Scalar = "string" | "bool" | "int32" | "int64" | "wrappedInt64";

export interface Field {
  readonly number: number;
  /** The name in the .proto file, which is also the name in JSON and in decoded messages. */
  readonly name: string;
  readonly shape: "single" | "list" | "map";
  readonly type: Scalar | MessageType;
}

/** A message's field table. `decoded` exists only in types, to tie the table to its interface. */
export type MessageType<T = unknown> = readonly Field[] & { readonly decoded?: T };

export interface Method<Request = unknown, Response = unknown> {
  readonly name: string;
  readonly grpcPath: string;
  readonly verb: "GET" | "POST" | "PUT" | "PATCH";
  /** The HTTP path, where `{field}` stands for a field of the payload. */
  readonly path: string;
  /** The request field that fills the HTTP path and body. Unset: the request itself. */
  readonly payload?: string;
  readonly request: MessageType<Request>;
  readonly response: MessageType<Response>;
}

export type Message = Record<string, unknown>;

const ZERO = { string: "", bool: false, int32: 0, int64: 0, wrappedInt64: undefined };

/** The default value of a field that a message omits. */
export function defaultValue({ shape, type }: Field): unknown {
  if (shape !== "single") return shape === "list" ? [] : {};
  return typeof type === "string" ? ZERO[type] : undefined;
}

export function emptyMessage<T>(type: MessageType<T>): T {
  const message: Message = {};
  for (const field of type) message[field.name] = defaultValue(field);
  return message as T;
}

/** Assigns an own property, even one named `__proto__`. */
export function setEntry<T>(record: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

export function mapValues<T, U>(record: Record<string, T>, convert: (value: T) => U): Record<string, U> {
  const result: Record<string, U> = {};
  for (const key of Object.keys(record)) setEntry(result, key, convert(record[key] as T));
  return result;
}
