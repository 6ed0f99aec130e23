// Queues the page's input as plain lists. hosts/web.py turns them into events, and decides what they mean.
import { watchSight } from "./sight.js";

const MOUSE_BUTTONS = { 0: "MouseLeft", 1: "MouseMiddle", 2: "MouseRight" };
const KEPT_FROM_BROWSER = /^(Key|Digit|Arrow|Space|Enter|Backspace|Slash|Quote|F[134]$)/;
const AZERTY = { KeyQ: "a", KeyA: "q", KeyW: "z", KeyZ: "w", KeyM: ",", Semicolon: "m" };
const PIXELS_PER_NOTCH = [100, 3, 1];

export class Input {
  #canvas;
  #queue = [];
  #lockAsked = false;
  #locksOnClick = false;
  #layout = {};
  #scale = 1;

  constructor(canvas) {
    this.#canvas = canvas;
    const push = (...event) => this.#queue.push(event);
    const listen = (target, type, handler) => target.addEventListener(type, handler, { passive: false });
    const place = (event) => [(2 * event.clientX) / canvas.clientWidth - 1, 1 - (2 * event.clientY) / canvas.clientHeight];

    listen(window, "keydown", (event) => {
      if (event.target instanceof HTMLButtonElement || event.isComposing) return;
      this.#learnLayout(event);
      if (event.code !== "Escape" && this.#lockAsked) this.#requestLock();
      const typing = event.target instanceof HTMLTextAreaElement; // ui.js focuses one while a field is in use
      const command = (event.ctrlKey && !event.altKey) || event.metaKey;
      if (typing) {
        // What spells something goes on to the text area, which knows about layouts, accents and phones' keyboards.
        const spells = [...event.key].length === 1 || ["Dead", "Process", "Unidentified"].includes(event.key);
        if (command ? /^([ayz]|Arrow.+|Backspace)$/i.test(event.key) : !spells && !/^F\d/.test(event.code)) event.preventDefault();
      } else if (!command && !event.altKey && (KEPT_FROM_BROWSER.test(event.code) || (event.code === "Tab" && canvas.hasAttribute("data-menu")))) {
        event.preventDefault();
      }
      const name = event.code || event.key; // a phone's Enter and Backspace have no place
      // While Command is held, macOS reports no other key's release.
      if (event.metaKey && event.key !== "Meta") this.tap(name);
      else if (!event.repeat) push("button", name, true);
    });
    listen(window, "paste", (event) => {
      event.preventDefault();
      push("clipboard", event.clipboardData.getData("text/plain"));
    });
    listen(canvas, "typed", ({ detail: { erased, text } }) => {
      for (let count = 0; count < erased; count++) this.tap("Backspace");
      if (text) push("typed", text);
    });
    listen(window, "keyup", (event) => push("button", event.code || event.key, false));
    listen(window, "blur", () => push("focus_lost"));
    // There may be no blur when a phone is locked, and there is none when a frame is scrolled away.
    watchSight((isOut) => isOut && push("focus_lost"));
    listen(canvas, "contextmenu", (event) => event.preventDefault());
    listen(canvas, "wheel", (event) => {
      event.preventDefault();
      push("wheel", -event.deltaY / PIXELS_PER_NOTCH[event.deltaMode]);
    });
    listen(window, "mousemove", (event) => push("pointer", ...place(event), event.movementX, event.movementY));
    listen(canvas, "mousedown", (event) => {
      if (document.activeElement instanceof HTMLTextAreaElement) event.preventDefault(); // it must keep the focus
      if (this.#lockAsked || (this.#locksOnClick && event.button === 0)) this.#requestLock();
      push("pointer", ...place(event), 0, 0);
      push("button", MOUSE_BUTTONS[event.button] ?? "", true);
    });
    listen(canvas, "click", () => this.#lockAsked && this.#requestLock());
    listen(window, "mouseup", (event) => push("button", MOUSE_BUTTONS[event.button] ?? "", false));

    for (const phase of ["start", "move", "end", "cancel"]) {
      listen(canvas, `touch${phase}`, (event) => {
        event.preventDefault(); // or the browser would also send a mouse click
        for (const touch of event.changedTouches) {
          push("touch", touch.identifier, phase, touch.clientX, touch.clientY, canvas.clientWidth, canvas.clientHeight, event.timeStamp / 1000);
        }
      });
    }

    // So that a phone is shown the prompts and buttons for touch before anything has been touched.
    if (matchMedia("(pointer: coarse)").matches) push("touch", -1, "cancel", 0, 0, 1, 1, 0);

    // The browser takes Escape for itself when it frees the pointer.
    listen(document, "pointerlockchange", () => this.#lockAsked && !document.pointerLockElement && this.tap("Escape"));

    // Only Chromium tells the layout, and not in a frame. Elsewhere it is learnt from the keys as they are pressed.
    navigator.keyboard?.getLayoutMap?.().then((keys) => this.#noteLayout(Object.fromEntries(keys)), () => {});
  }

  tap(name) {
    this.#queue.push(["button", name, true], ["button", name, false]);
  }

  /** Everything since the last call, as JSON. */
  take() {
    const scale = this.#canvas.width / Math.max(this.#canvas.clientWidth, 1);
    if (scale !== this.#scale) this.#queue.push(["scale", (this.#scale = scale)]);
    this.#queue.push(["gamepad", ...gamepadState()]);
    return JSON.stringify(this.#queue.splice(0));
  }

  lockPointer(wanted, onClick) {
    this.#locksOnClick = onClick;
    if (!wanted && document.pointerLockElement) document.exitPointerLock();
    if (wanted === this.#lockAsked) return;
    this.#lockAsked = wanted;
    if (!wanted) return;
    if (!this.#canvas.requestPointerLock || navigator.userActivation?.hasBeenActive === false) this.#queue.push(["lock_refused"]);
    else this.#requestLock();
  }

  /** Safari grants it only within an event's handler, so a request that is refused is repeated at the next click or key. */
  #requestLock() {
    if (!document.pointerLockElement) this.#canvas.requestPointerLock?.()?.catch(() => {});
  }

  #learnLayout({ code, key, shiftKey, altKey }) {
    if (shiftKey || altKey || key.length !== 1 || /^(Digit|Numpad|Space|$)/.test(code)) return;
    const typed = key.toLowerCase();
    if (this.#layout[code] === typed) return;
    const isAzerty = (code === "KeyW" || code === "KeyA") && AZERTY[code] === typed;
    this.#noteLayout({ ...(isAzerty ? AZERTY : {}), [code]: typed });
  }

  #noteLayout(characters) {
    this.#layout = { ...this.#layout, ...characters };
    this.#queue.push(["layout", this.#layout]);
  }
}

function gamepadState() {
  try {
    const pad = navigator.getGamepads().find((each) => each?.mapping === "standard");
    return pad ? [pad.axes.slice(0, 4), pad.buttons.map((button) => button.pressed)] : [[], []];
  } catch {
    return [[], []]; // an embedding page may forbid gamepads
  }
}
