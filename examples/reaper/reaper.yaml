# Deletes the Steam accounts of GameServers that are gone. Apply it in the GameServers' namespace:
#   kubectl apply --namespace NAME -f reaper.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: agones-reaper
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: agones-reaper
rules:
  - { apiGroups: [agones.dev], resources: [gameservers], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: agones-reaper
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: agones-reaper }
subjects:
  - { kind: ServiceAccount, name: agones-reaper }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: agones-reaper
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A failed run is not retried, since the next scheduled run does the same work.
      backoffLimit: 0
      activeDeadlineSeconds: 290
      template:
        spec:
          serviceAccountName: agones-reaper
          restartPolicy: Never
          containers:
            - name: reap
              # Use the image from examples/init-container, so that reap reads the same config as the Fleet.
              image: my-init
              args: [reap, --config, /app/init.yaml, --timeout, 4m]
              env:
                - name: STEAM_API_KEY
                  valueFrom:
                    secretKeyRef: { name: steam, key: api-key }
              resources:
                requests: { cpu: 50m, memory: 128Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                seccompProfile: { type: RuntimeDefault }
