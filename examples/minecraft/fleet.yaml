apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: minecraft
spec:
  replicas: 2
  template:
    metadata:
      labels: { mode: survival }
    spec:
      ports:
        - { name: game, portPolicy: Dynamic, containerPort: 25565, protocol: TCP }
      counters:
        players: { count: 0, capacity: 20 }
      template:
        spec:
          initContainers:
            - name: agones-init
              image: my-init
              args: [run, --config, /config/init.yaml]
              volumeMounts: &init-mounts
                - { name: config, mountPath: /config, readOnly: true }
                - { name: agones-init, mountPath: /agones-init }
            - name: monitor
              image: my-init
              args: [monitor, --config, /config/init.yaml]
              restartPolicy: Always
              volumeMounts: *init-mounts
          containers:
            - name: game
              image: itzg/minecraft-server
              env:
                # This accepts Minecraft's EULA on your behalf.
                - { name: EULA, value: "TRUE" }
                - { name: LOAD_ENV_FROM_FILE, value: /agones-init/agones.env }
              volumeMounts:
                - { name: agones-init, mountPath: /agones-init, readOnly: true }
                # The image copies /mods into its data folder.
                - { name: agones-init, mountPath: /mods, subPath: mods, readOnly: true }
          volumes:
            - { name: config, configMap: { name: minecraft-init } }
            - { name: agones-init, emptyDir: {} }
