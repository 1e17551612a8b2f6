steps:
  - { uses: ports }
  - uses: env
    vars:
      SERVER_PORT: "{{ env.GAMESERVER_PORT }}"
      RCON_PASSWORD: { random: 24 }
  - uses: metadata
    labels: { map: dust2 }
    annotations: { connect: "{{ gameServer.address }}" }
