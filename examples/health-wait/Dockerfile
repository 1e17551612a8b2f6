# A game image that has Node, with agones-wait as its entrypoint.
# In the repository: npm run pack -- examples/health-wait
# Then:              docker build -t my-game:1.0 examples/health-wait
FROM node:22-alpine
WORKDIR /app
COPY *.tgz ./
RUN npm install --prefix . --no-audit --no-fund ./*.tgz && npm cache clean --force
COPY game.mjs ./
ENV PATH=/app/node_modules/.bin:$PATH
USER 1000:1000
ENTRYPOINT ["agones-wait", "--for", "address", "--ping-health", "--"]
CMD ["node", "game.mjs"]
