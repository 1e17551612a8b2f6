# Makes a Spectrum application for each server. Set CF_ZONE_ID, and CF_API_TOKEN from a Secret, in each
# container that runs agones-init. The token needs Zone Settings Write.
steps:
  - uses: proxy
    provider: http
    apiUrl: https://api.cloudflare.com/client/v4
    headers:
      Authorization: { prefix: "Bearer ", secret: { env: CF_API_TOKEN } }
    port: game
    key: "{{ owner }}.play.example.com" # a name inside the zone
    register: # each POST adds an application, so after a lost reply the list is checked before a retry
      path: /zones/{{ env.CF_ZONE_ID }}/spectrum/apps
      json:
        protocol: tcp/25565
        dns: { type: CNAME, name: "{{ key }}" }
        origin_direct: ["tcp://{{ origin.address }}"]
    list:
      path: /zones/{{ env.CF_ZONE_ID }}/spectrum/apps?order=created_on&direction=asc&per_page=100&page={{ page }}
      entries: result
      keyField: dns.name
      originField: origin_direct
    remove:
      path: /zones/{{ env.CF_ZONE_ID }}/spectrum/apps/{{ entry.id }}
    endpoint: "{{ key }}:25565"
  - uses: metadata
    annotations: { connect: "{{ steps.proxy.endpoint }}" }
