/** A seeded world in which time passes only between events, so that a seed always gives the same run. */
export function virtualTime(seed) {
  let state = seed;
  // Park and Miller's generator.
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const queue = [];
  let now = 0;
  return {
    chance: (probability) => random() < probability,
    pick: (choices) => choices[Math.floor(random() * choices.length)],
    /** Resolves after a random time of up to `ticks`, on top of `least`. */
    within: (ticks, least = 0) =>
      new Promise((wake) => {
        const at = now + least + random() * ticks;
        queue.splice(queue.findLastIndex((event) => event.at <= at) + 1, 0, { at, wake });
      }),
    /** Plays events until there are none. */
    async play() {
      for (;;) {
        await new Promise(setImmediate);
        const event = queue.shift();
        if (!event) return;
        now = event.at;
        event.wake();
      }
    },
  };
}
