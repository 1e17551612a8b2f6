// Every proxy provider. No other code knows a provider by its name.
export { http } from "./http/index.ts";
export { quilkinAnnotation } from "./quilkin-annotation.ts";
export { quilkinHttp } from "./quilkin-http.ts";
