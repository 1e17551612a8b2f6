# In the repository: npm run pack -- examples/init-container
# Then:              docker build -t my-init:1.0 examples/init-container
FROM node:22-alpine
WORKDIR /app
COPY *.tgz ./
RUN npm install --prefix . --no-audit --no-fund ./*.tgz && npm cache clean --force
COPY init.yaml ./
ENV PATH=/app/node_modules/.bin:$PATH
# The user is numeric, so that Kubernetes can check runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["agones-init"]
CMD ["run", "--config", "/app/init.yaml"]
