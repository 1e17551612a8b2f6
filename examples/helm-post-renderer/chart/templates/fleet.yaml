apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        - { name: game, containerPort: 7777 }
      template:
        spec:
          initContainers:
            - { name: fetch-maps, image: my-maps:1.0 }
            - { name: warm-cache, image: my-game:1.0 }
          containers:
            - { name: game, image: my-game:1.0 }
