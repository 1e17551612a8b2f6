const cleanUps = [];

/** Runs `cleanUp` when the current test ends, last registered first. */
export function afterTest(cleanUp) {
  cleanUps.push(cleanUp);
}

/** Closes a server or client when the current test ends. */
export function closedAfterTest(resource) {
  afterTest(() => resource.close());
  return resource;
}

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
