steps:
  - uses: ports
    require: [game]
  - parallel:
      - uses: gslt
        appId: 730
        scope: cs2
        apiKey: { env: STEAM_API_KEY }
        apiUrl: https://api.steampowered.com
        exportAs: SRCDS_TOKEN
      - uses: mods
        to: workshop
        workshop:
          appId: 730
          apiUrl: https://api.steampowered.com
        items:
          - workshop: "{{ gameServer.labels.workshop-map }}"
      - uses: player-tokens
        masterKey: { env: PLAYER_TOKEN_KEY }
      - uses: proxy
        provider: quilkin-annotation
        port: game
        endpoint: play.example.com:7777
  - uses: env
    vars:
      CS2_PORT: "{{ ports.game }}"
      CS2_RCONPW: { random: 24 }
      CS2_MAXPLAYERS: 10
      CS2_HOST_WORKSHOP_MAP: "{{ gameServer.labels.workshop-map }}"
  - uses: render
    files:
      - { from: server.cfg.liquid, to: server.cfg }
  - uses: metadata
    annotations:
      connect: "{{ steps.proxy.endpoint }}"
      uid: "{{ gameServer.uid }}"
monitor:
  probe: { type: a2s, port: game, interval: 1s }
  # The image downloads the game at each start.
  startupGrace: 45m
  counter: players
  whenEmpty: { after: 10m }
  release: true
