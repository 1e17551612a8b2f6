# The job of bench/whole-job.ts, which fills in the mocks' addresses and adds ten mods. whole-job.sh does the same.
# Members of a group start in the order written, so the one that waits longest comes first.
steps:
  - parallel:
      - uses: proxy
        provider: http
        apiUrl: PROXY_URL
        key: "{{ owner }}.mc.example.com"
        register:
          path: /routes
          json: { serverAddress: "{{ key }}", backend: "{{ origin.address }}" }
          idempotent: true
        list: { path: /routes, originField: backend }
        remove: { path: "/routes/{{ key }}" }
        endpoint: "{{ key }}:25565"
      - uses: gslt
        appId: 730
        apiKey: { env: STEAM_API_KEY }
        apiUrl: STEAM_URL
      - uses: mods
        to: mods
        concurrency: 10
        items: MOD_ITEMS
      - uses: player-tokens
        masterKey: { env: PLAYER_TOKEN_KEY }
        tokens: { count: 10 }
  - parallel:
      - uses: metadata
        confirm: CONFIRM
        annotations: { connect: "{{ steps.proxy.endpoint }}/{{ env.ROUND }}" }
      - uses: render
        files:
          - to: server.cfg
            text: |
              hostport {{ env.GAMESERVER_PORT }}
              sv_setsteamaccount {{ env.GSLT | cfg }}
