apiVersion: agones.dev/v1
kind: GameServer
metadata:
  name: arena
spec:
  ports:
    # Under Passthrough the game binds the port that players connect to.
    - { name: game, portPolicy: Passthrough, protocol: UDP }
  template:
    spec:
      initContainers:
        - name: agones-init
          image: my-init:1.0
          env:
            - name: STEAM_API_KEY
              valueFrom:
                secretKeyRef: { name: steam, key: api-key }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - { name: agones-init, mountPath: /agones-init }
      containers:
        - name: game
          image: my-game:1.0
          command: [sh, -c, '. /agones-init/agones.env && exec ./game --port "$GAMESERVER_PORT"']
          volumeMounts:
            - { name: agones-init, mountPath: /agones-init, readOnly: true }
      volumes:
        - { name: agones-init, emptyDir: {} }
