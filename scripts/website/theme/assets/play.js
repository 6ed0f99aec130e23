// Plays the chosen game in place of the front page's picture. Until then, none of it is fetched.
for (const link of document.querySelectorAll("[data-game]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const title = link.dataset.game;
    const screen = document.querySelector(".screen");
    let frame = screen.querySelector("iframe");
    // Choosing the one that is in play goes back to it, and doesn't start it again.
    if (frame?.title !== title) {
      frame = Object.assign(document.createElement("iframe"), { src: link.href, title, allow: "autoplay; fullscreen; gamepad" });
      frame.addEventListener("load", () => frame.contentWindow.focus());
      screen.replaceChildren(frame);
    }
    Object.assign(document.getElementById("whole-window"), { href: link.href, textContent: `Open ${title} in the whole window` });
    frame.contentWindow.focus();
    frame.scrollIntoView({ block: "center" });
  });
}
