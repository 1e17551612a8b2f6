apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: cs2
spec:
  replicas: 2
  template:
    metadata:
      # Your map's ID, from the address of its Workshop page.
      labels: { workshop-map: "1234567890" }
    spec:
      ports:
        # A Source server advertises the port that it binds, so that must be the one players dial.
        - { name: game, portPolicy: Passthrough, protocol: UDP }
      counters:
        players: { count: 0, capacity: 10 }
      template:
        spec:
          initContainers:
            - name: agones-init
              # The init image, with steamcmd added: CS2's Workshop items have no URL.
              image: my-init-steamcmd
              args: [run, --config, /config/init.yaml]
              env:
                - &steam-key
                  name: STEAM_API_KEY
                  valueFrom:
                    secretKeyRef: { name: steam, key: api-key }
                - name: PLAYER_TOKEN_KEY
                  valueFrom:
                    secretKeyRef: { name: player-tokens, key: master-key }
              volumeMounts: &init-mounts
                - { name: config, mountPath: /config, readOnly: true }
                - { name: agones-init, mountPath: /agones-init }
            - name: monitor
              image: my-init-steamcmd
              args: [monitor, --config, /config/init.yaml]
              restartPolicy: Always
              # The monitor needs the Steam key because init.yaml sets `release: true`.
              env: [*steam-key]
              volumeMounts: *init-mounts
          containers:
            - name: game
              image: joedwards32/cs2
              command: [sh, -c, ". /agones-init/agones.env && exec bash entry.sh"]
              volumeMounts:
                - { name: agones-init, mountPath: /agones-init, readOnly: true }
                # The image copies this file over the game's at each start.
                - { name: agones-init, mountPath: /etc/server.cfg, subPath: server.cfg, readOnly: true }
                - { name: config, mountPath: /etc/pre.sh, subPath: pre.sh, readOnly: true }
          volumes:
            - { name: config, configMap: { name: cs2-init } }
            - { name: agones-init, emptyDir: {} }
