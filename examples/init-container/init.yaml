output: /agones-init
steps:
  - uses: ports
    require: [game]
  - uses: gslt
    appId: 730
    scope: prod-eu
    apiKey: { env: STEAM_API_KEY }
    apiUrl: https://api.steampowered.com
  - uses: env
    vars:
      RCON_PASSWORD: { random: 24 }
  - uses: metadata
    labels: { map: dust2 }
    annotations:
      connect: "{{ gameServer.address }}:{{ ports.game }}"
