import type * as v from "valibot";
import { section } from "../config/fields.ts";

export const monitorOptions = section({});

export type MonitorOptions = v.InferOutput<typeof monitorOptions>;
