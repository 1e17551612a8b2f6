apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  template:
    spec:
      template:
        spec:
          initContainers:
            - name: fetch-maps
            - name: agones-init
              image: my-init:1.0
              volumeMounts:
                - { name: agones-init, mountPath: /agones-init }
          containers:
            - name: game
              volumeMounts:
                - { name: agones-init, mountPath: /agones-init, readOnly: true }
          volumes:
            - { name: agones-init, emptyDir: {} }
