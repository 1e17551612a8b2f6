# Deletes the Steam accounts of this example's GameServers that are gone. Apply it in their namespace.
# It reaps the scope of the init.yaml that is built into the image, so it serves no other Fleet. For a Fleet whose
# config is in a ConfigMap, `agones-init inject` writes the reaper.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: arena-reaper
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: arena-reaper
rules:
  - { apiGroups: [agones.dev], resources: [gameservers], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: arena-reaper
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: arena-reaper }
subjects:
  - { kind: ServiceAccount, name: arena-reaper }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: arena-reaper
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
          serviceAccountName: arena-reaper
          restartPolicy: Never
          containers:
            - name: reap
              # This must be the Fleet's init image, so that reap reads the same config.
              image: my-init:1.0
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
