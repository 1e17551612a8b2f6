# For Quilkin's HTTP provider. It has no authentication: let only your init containers and reap reach it.
steps:
  - uses: proxy
    provider: quilkin-http
    apiUrl: http://quilkin:9000
    port: game
    tokenBytes: 16 # the size in Quilkin's Capture filter
    endpoint: play.example.com:7777 # your Quilkin proxies
  - uses: metadata # for the matchmaker
    annotations:
      connect: "{{ steps.proxy.endpoint }}"
      routing-token: "{{ steps.proxy.token }}"
