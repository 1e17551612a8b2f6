# Helm 4 takes a plugin's name where Helm 3 took a program. This one runs agones-init from PATH.
apiVersion: v1
type: postrenderer/v1
name: agones-patch
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: agones-init
      args: [patch]
