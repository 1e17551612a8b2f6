/** Variables with which a Node program takes its standard error for a terminal, and uses no colour. */
export const ON_A_TERMINAL = {
  NODE_OPTIONS: "--import=data:text/javascript,process.stderr.isTTY=true",
  NO_COLOR: "1",
  AGONES_INIT_LOG_FORMAT: undefined,
};
