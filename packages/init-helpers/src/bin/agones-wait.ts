#!/usr/bin/env node
import { main } from "../cli/main.ts";
import { command } from "../commands/wait.ts";

main(() => ({ name: "agones-wait", command, args: process.argv.slice(2) }));
