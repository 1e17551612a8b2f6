export { AgonesSDK, AgonesSDK as default, type AgonesSDKOptions } from "./compat/agones-sdk.ts";
export type { Alpha, Beta, GameServer, ServiceError } from "./compat/types.ts";
