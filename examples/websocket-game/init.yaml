steps:
  - uses: ports
    require: [game]
  - uses: player-tokens
    masterKey: { env: PLAYER_TOKEN_KEY }
  - uses: env
    vars:
      MATCH_SECONDS: "120"
  # An allocation's reply has the annotations but not the UID, which the matchmaker needs to issue tokens.
  - uses: metadata
    annotations: { uid: "{{ gameServer.uid }}" }
# There is no monitor, since the game calls the SDK itself.
