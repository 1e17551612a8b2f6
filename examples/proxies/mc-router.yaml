# Gives each Minecraft server a host name behind mc-router. Point *.mc.example.com at the router.
steps:
  - uses: proxy
    provider: http
    apiUrl: http://mc-router:8080 # the router's API_BINDING
    port: game
    key: "{{ owner }}.mc.example.com" # including owner lets reap tell which GameServer a route belongs to
    register:
      path: /routes
      json: { serverAddress: "{{ key }}", backend: "{{ origin.address }}" }
      idempotent: true
    list:
      path: /routes
      originField: backend
    remove:
      path: /routes/{{ key }}
    endpoint: "{{ key }}:25565"
  - uses: metadata
    annotations: { connect: "{{ steps.proxy.endpoint }}" }
