// Queues the page's input as plain lists. hosts/web.py turns them into events, and decides what they mean.
const MOUSE_BUTTONS = { 0: "MouseLeft", 2: "MouseRight" };
const KEPT_FROM_BROWSER = /^(Key|Digit|Arrow|Space|F[134]$)/;
const PIXELS_PER_NOTCH = [100, 3, 1];

export class Input {
  #canvas;
  #queue = [];
  #lockAsked = false;

  constructor(canvas) {
    this.#canvas = canvas;
    const push = (...event) => this.#queue.push(event);
    const listen = (target, type, handler) => target.addEventListener(type, handler, { passive: false });
    const place = (event) => [(2 * event.clientX) / canvas.clientWidth - 1, 1 - (2 * event.clientY) / canvas.clientHeight];

    listen(window, "keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLButtonElement) return;
      if (KEPT_FROM_BROWSER.test(event.code)) event.preventDefault();
      if (!event.repeat) push("button", event.code, true);
    });
    listen(window, "keyup", (event) => push("button", event.code, false));
    listen(window, "blur", () => push("focus_lost"));
    listen(canvas, "contextmenu", (event) => event.preventDefault());
    listen(canvas, "wheel", (event) => {
      event.preventDefault();
      push("wheel", -event.deltaY / PIXELS_PER_NOTCH[event.deltaMode]);
    });
    listen(window, "mousemove", (event) => push("pointer", ...place(event), event.movementX, event.movementY));
    listen(canvas, "mousedown", (event) => {
      push("pointer", ...place(event), 0, 0);
      push("button", MOUSE_BUTTONS[event.button] ?? "", true);
    });
    listen(window, "mouseup", (event) => push("button", MOUSE_BUTTONS[event.button] ?? "", false));

    for (const phase of ["start", "move", "end", "cancel"]) {
      listen(canvas, `touch${phase}`, (event) => {
        event.preventDefault(); // or the browser would also send a mouse click
        for (const touch of event.changedTouches) {
          push("touch", touch.identifier, phase, touch.clientX, touch.clientY, canvas.clientWidth, canvas.clientHeight);
        }
      });
    }

    // The browser takes Escape for itself when it frees the pointer.
    for (const type of ["pointerlockchange", "pointerlockerror"]) {
      listen(document, type, () => this.#lockAsked && !document.pointerLockElement && this.tap("Escape"));
    }
  }

  tap(name) {
    this.#queue.push(["button", name, true], ["button", name, false]);
  }

  /** Everything since the last call, as JSON. */
  take() {
    this.#queue.push(["gamepad", ...gamepadState()]);
    return JSON.stringify(this.#queue.splice(0));
  }

  lockPointer(wanted) {
    if (wanted === this.#lockAsked) return;
    this.#lockAsked = wanted;
    if (wanted) this.#canvas.requestPointerLock?.()?.catch(() => {});
    else document.exitPointerLock?.();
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
