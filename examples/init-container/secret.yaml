# Or: kubectl create secret generic steam --from-literal=api-key=…
apiVersion: v1
kind: Secret
metadata:
  name: steam
stringData:
  api-key: replace-with-your-steam-web-api-key
