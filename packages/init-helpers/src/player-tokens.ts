export { deriveSecret } from "./player-tokens/derive-secret.ts";
export { PlayerTokenError } from "./player-tokens/error.ts";
export { type IssueOptions, issue } from "./player-tokens/issue.ts";
export { type VerifiedPlayer, type VerifyOptions, verify } from "./player-tokens/verify.ts";
