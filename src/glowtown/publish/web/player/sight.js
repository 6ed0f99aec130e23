// Whether anyone can see the game. They can't in a hidden tab, or in a frame that has been scrolled out of view.
const listeners = [];
let isScrolledAway = false;

export const isOutOfSight = () => document.hidden || isScrolledAway;

/** `listener` is given `isOutOfSight()` whenever that may have changed. */
export function watchSight(listener) {
  listeners.push(listener);
}

const tell = () => listeners.forEach((listener) => listener(isOutOfSight()));
document.addEventListener("visibilitychange", tell);
new IntersectionObserver((changes) => {
  isScrolledAway = !changes.at(-1).isIntersecting;
  tell();
}).observe(document.querySelector("canvas"));
