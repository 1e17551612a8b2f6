/** Why `verify` refused a token. The message never holds the token. */
export class PlayerTokenError extends Error {
  override readonly name = "PlayerTokenError";
  /** `EXPIRED` only for a token that is otherwise good. */
  readonly code: "EXPIRED" | "INVALID";

  constructor(code: "EXPIRED" | "INVALID", message: string) {
    super(message);
    this.code = code;
  }
}
