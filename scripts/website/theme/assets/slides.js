// Keys, buttons and the address for the tour. The slides lie in a row that snaps, so swiping needs no script.
(() => {
  const row = document.querySelector(".slides");
  const slides = [...row.querySelectorAll("section")];
  const [back, counter, next] = document.querySelector(".tour > nav").children;
  const STEPS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1, " ": 1, Home: -Infinity, End: Infinity };
  const nameOf = (slide) => `#${slide.querySelector("h2").id}`;
  let shown = 0;

  function note(number) {
    shown = Math.max(0, Math.min(number, slides.length - 1));
    counter.value = `${shown + 1} of ${slides.length}`;
    back.disabled = shown === 0;
    next.disabled = shown === slides.length - 1;
    history.replaceState(null, "", nameOf(slides[shown]));
  }

  function show(number) {
    note(number);
    row.scrollLeft = shown * row.clientWidth;
  }

  const followAddress = () => show(slides.findIndex((slide) => nameOf(slide) === location.hash));

  back.addEventListener("click", () => show(shown - 1));
  next.addEventListener("click", () => show(shown + 1));
  row.addEventListener("scroll", () => {
    const nearest = Math.round(row.scrollLeft / row.clientWidth);
    if (nearest !== shown) note(nearest);
  });
  addEventListener("hashchange", followAddress);
  addEventListener("keydown", (event) => {
    const target = event.composedPath()[0];
    const isTaken = target.matches("input") || (event.key === " " && target.matches("button"));
    if (!(event.key in STEPS) || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(shown + STEPS[event.key]);
  });
  followAddress();
})();
