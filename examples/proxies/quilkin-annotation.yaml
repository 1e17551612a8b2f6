# For Quilkin's Agones provider, which routes to a GameServer once it is Allocated. Agones' default RBAC role is enough.
# A matchmaker reads the token from the annotation agones-ts.dev/routing-token.
steps:
  - uses: proxy
    provider: quilkin-annotation
    port: game # Quilkin routes only to the first port, so the step checks that this one is first
    tokenBytes: 16 # the size in Quilkin's Capture filter
    endpoint: play.example.com:7777 # your Quilkin proxies
  - uses: metadata
    annotations: { connect: "{{ steps.proxy.endpoint }}" }
