steps:
  # The image rewrites PalWorldSettings.ini from these at each start, so there is nothing to render.
  - uses: env
    vars:
      SERVER_NAME: "{{ gameServer.name }}"
      PLAYERS: "{{ gameServer.counters.players.capacity }}"
      ADMIN_PASSWORD: { random: 24 }
      # The probe needs the API, and so does the image's handler of SIGTERM.
      REST_API_ENABLED: "true"
monitor:
  probe:
    type: http
    port: 8212
    path: /v1/api/metrics
    basicAuth: { username: admin, password: "{{ env.ADMIN_PASSWORD }}" }
    players: currentplayernum
    maxPlayers: maxplayernum
    interval: 5s
    timeout: 10s
  # The image downloads the game at each start.
  startupGrace: 20m
  counter: players
  whenEmpty: { after: 10m }
