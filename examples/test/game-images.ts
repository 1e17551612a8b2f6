// Stand-ins for the stock game images. Each does only what its image's own scripts were seen to do.

/** The game prints its variables, and takes a moment to stop on SIGTERM. It ends by itself if no test stops it. */
const GAME = `
  trap 'sleep 0.2; touch "$ROOT/saved"; exit' TERM
  env; echo "the game is up"
  for _ in {1..600}; do sleep 0.1; done`;

/**
 * itzg/minecraft-server 2026.8.1. It stores rcon-cli's password before it reads LOAD_ENV_FROM_FILE, copies /mods,
 * and hands over with `exec`.
 */
export const MINECRAFT_IMAGE = {
  workdir: "/data",
  scripts: {
    "/image/scripts/start": `
      set -e
      [ "$EULA" = TRUE ]
      export RCON_PASSWORD=\${RCON_PASSWORD-generated}
      echo "password=$RCON_PASSWORD" >.rcon-cli.env
      if [ -n "$LOAD_ENV_FROM_FILE" ]; then . "$LOAD_ENV_FROM_FILE"; fi
      cp -R "$ROOT/mods/." mods
      exec "$ROOT/server"`,
    "/server": GAME,
  },
};

/**
 * joedwards32/cs2 4.0.0. Its entry.sh copies /etc/server.cfg and runs Valve's cs2.sh, which runs the game. Neither
 * uses `exec` or a trap.
 */
export const CS2_IMAGE = {
  workdir: "/home/steam",
  env: (root) => ({ STEAMAPPDIR: `${root}/home/steam/cs2-dedicated` }),
  scripts: {
    "/home/steam/entry.sh": `
      mkdir -p "$STEAMAPPDIR/game/csgo/cfg"
      cp "$ROOT/etc/server.cfg" "$STEAMAPPDIR/game/csgo/cfg/"
      "$ROOT/cs2.sh"
      echo "the post hook runs"`,
    "/cs2.sh": '"$ROOT/cs2"; exit $?',
    "/cs2": GAME,
  },
};
