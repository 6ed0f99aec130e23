// What the interface needs from a page: the clipboard, and somewhere for a keyboard to type.
import { LateBundle, fetchInBackground } from "./late.js";

const PADDING = " ".repeat(64); // for a phone's Backspace to erase

export async function load(files, pyodide, fail) {
  // Left to `import`, it would be compiled in one go, which Chromium refuses for more than 8 MB.
  const compile = () => pyodide._api.loadDynlib([...files.keys()].find((path) => path.endsWith(".so")));
  let isCompiled = !(files instanceof LateBundle);
  let arriving;
  if (isCompiled) await compile();

  /** If it isn't, the first call has it fetched. */
  function isReady() {
    if (!isCompiled) arriving ??= fetchInBackground([files]).then(compile).then(() => (isCompiled = true), fail);
    return isCompiled;
  }

  const canvas = document.querySelector("canvas");
  const field = makeField(canvas);
  let typing = false;

  /** Called after every frame. `keys` is what the interface takes: none, menu, popup or text. */
  function serve(clickable, keys, copied) {
    canvas.toggleAttribute("data-pointer", clickable);
    canvas.toggleAttribute("data-menu", keys !== "none");
    if (copied) navigator.clipboard?.writeText(copied).catch(() => {});
    if (typing === (keys === "text")) return;
    typing = !typing;
    if (typing) field.start();
    else canvas.focus();
  }

  // Safari shows its keyboard only for a focus that a touch caused directly.
  canvas.addEventListener("touchend", () => typing && field.start());
  return { isReady, serve };
}

/** An unseen text area. Phones rewrite whole words in it, so each change is reported as erasures and new text. */
function makeField(canvas) {
  const area = document.body.appendChild(document.createElement("textarea"));
  Object.assign(area, { tabIndex: -1, spellcheck: false, autocapitalize: "off", ariaLabel: "Text entry" });
  area.setAttribute("autocomplete", "off");
  let before = [];
  area.addEventListener("input", () => {
    const now = [...area.value];
    let same = 0;
    while (same < now.length && now[same] === before[same]) same++;
    const detail = { erased: before.length - same, text: now.slice(same).join("") };
    before = now;
    canvas.dispatchEvent(new CustomEvent("typed", { detail }));
  });
  return {
    start() {
      area.value = PADDING;
      before = [...PADDING];
      area.focus({ preventScroll: true });
    },
  };
}
