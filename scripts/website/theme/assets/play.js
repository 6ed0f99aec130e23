// Swaps the front page's picture for the game. Until then, none of the game is fetched.
document.querySelector(".screen a").addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const link = event.currentTarget;
  const frame = document.createElement("iframe");
  Object.assign(frame, { src: link.href, title: "Last Light", allow: "autoplay; fullscreen; gamepad" });
  frame.addEventListener("load", () => frame.contentWindow.focus());
  link.replaceWith(frame);
  frame.scrollIntoView({ block: "center" });
});
