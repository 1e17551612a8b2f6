# This stands in for a chart that you cannot edit.
apiVersion: v2
name: arena
version: 0.1.0
