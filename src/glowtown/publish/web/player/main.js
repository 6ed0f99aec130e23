// Loads Python and the game, then lends Python the canvas and calls it once a frame.
import { fetchBundle, unsqueeze, writeFiles } from "./bundles.js";
import * as fonts from "./fonts.js";
import { Input } from "./input.js";
import { LateBundle, fetchInBackground, fetchKept } from "./late.js";
import * as net from "./net.js";
import { decodePicture } from "./pictures.js";
import { isOutOfSight, watchSight } from "./sight.js";

const DOWNLOAD_SHARE = 0.8; // of the loading bar
const STUCK_MS = 5000;
const NOTICE_MS = 10000;
const LOSS_REPORTED_MS = 250;
const MOST_DETAILS = 20000; // in letters
const MOST_PHONE_DENSITY = 2; // canvas pixels along a CSS pixel
const MOST_PIXELS = 3840 * 2160;
const TIMED_FRAMES = 30;
const TICK_MS = 34;
const LAST_FRAMES = 3; // for a press to reach a client script, and its message to reach the game
// Starting makes many objects and almost no garbage, so collecting meanwhile would be wasted time.
const PROGRAM = `
import gc
gc.disable()
import glowtown
from glowtown.hosts.web import start_published
game = start_published()
gc.freeze()
gc.enable()
`;
const canvas = document.querySelector("canvas");
const cover = document.getElementById("cover");
const apology = document.getElementById("apology");
// Safari calls every graphics card "Apple GPU", and an iPad a Mac, so a phone or a tablet is told by its main pointer.
const isPhone = matchMedia("(pointer: coarse)").matches;
const hasFailed = () => document.getElementById("message").className === "failed";

export async function start(plan, showFailure) {
  const fail = (error) => {
    console.error(error);
    if (!error.type) return showFailure(error.message);
    // The engine's own errors are written for people, and end their traceback. Any other is a fault.
    if (error.type === "GlowtownError") showFailure(error.message.split(/^glowtown\.\S+: /m).at(-1).trim());
    else showFailure("Sorry, something went wrong, and the game has stopped.", error.message);
  };
  try {
    if (plan.net) net.offerToJoin();
    net.offerToPlayAlone();
    const join = net.wishToJoin();
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, powerPreference: "high-performance" });
    if (!gl) {
      throw new Error("This game needs WebGL2, which this browser doesn't offer. Switch on hardware acceleration in its settings, or try a newer browser.");
    }
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    const display = watchDisplay();
    const { pyodide, modules, later } = await loadPython(plan, fail);
    window.glowtown._pyodide = pyodide;
    const page = { gl, ...modules, net: { open: net.open }, join: join ?? false, streaming: true, offerRecording, apologise, notify };
    page.fonts = await fonts.load(pyodide);
    page.decodePicture = decodePicture;
    page.display = display;
    page.isOnItsWay = (path) => later.some((bundle) => !bundle.hasArrived && bundle.has(path));
    await fetchKept(later);
    await report("Building the city", 0.92);
    let art;
    const fetchArt = () => (art ??= fetchInBackground(later.slice(0, plan.art.length)));
    await new Promise((fetchTheRest) => {
      page.play = (makePlayer) => play(gl, makePlayer, fetchArt, fetchTheRest, fail);
      pyodide.registerJsModule("glowtown_page", page);
      pyodide.runPython(PROGRAM);
    });
    await Promise.all([art, fetchInBackground(art ? later.slice(plan.art.length) : later)]);
    page.streaming = false;
    // It is refused over plain HTTP and in some frames, where the game just can't be played offline.
    navigator.serviceWorker?.register("service-worker.js", { updateViaCache: "none" }).catch(console.warn);
  } catch (error) {
    fail(error);
  }
}

async function loadPython(plan, fail) {
  // A module that the game doesn't seem to use lists its files, since it is left for later.
  const bundles = [plan.python, ...plan.first, ...plan.modules.filter(({ files }) => !files)];
  const total = bundles.reduce((sum, bundle) => sum + bundle.size, 0);
  const arrived = bundles.map(() => 0);
  const fetchCounted = (bundle, index) =>
    fetchBundle(bundle, (share) => {
      arrived[index] = share * bundle.size;
      document.querySelector("progress").value = (DOWNLOAD_SHARE * arrived.reduce((a, b) => a + b)) / total;
    });
  const importScript = (url) =>
    import(new URL(url, document.baseURI)).catch((error) => {
      throw new Error(`${url} is missing or can't run here (${error.message}). Reload the page, or try a newer browser.`);
    });
  const [glues, loader, core, python, ...downloads] = await Promise.all([
    Promise.all(plan.modules.map(({ name }) => importScript(new URL(`${name}.js`, import.meta.url)))),
    importScript(plan.loader),
    importScript(plan.core),
    ...bundles.map(fetchCounted),
  ]);

  await report("Starting Python", DOWNLOAD_SHARE);
  const wasm = URL.createObjectURL(new Blob([python.get("wasm")], { type: "application/wasm" }));
  const stdlib = URL.createObjectURL(new Blob([python.get("stdlib")]));
  const starting = loader.loadPyodide({
    indexURL: `${wasm}#/`, // Pyodide appends the file's name, and after a # that changes nothing
    stdLibURL: stdlib,
    createPyodideModule: core.default,
    lockFileContents: new TextDecoder().decode(python.get("lock")),
    packageBaseUrl: document.baseURI,
  });
  // Pyodide waits for ever if its WebAssembly is refused. Checking is slow, so it is done only when it seems stuck.
  let timer;
  const refused = new Promise((_, reject) => {
    const error = new Error("This browser's WebAssembly is too old for this game. Try a newer browser.");
    timer = setTimeout(() => WebAssembly.validate(python.get("wasm")) || reject(error), STUCK_MS);
  });
  const pyodide = await Promise.race([starting, refused]);
  clearTimeout(timer);
  [wasm, stdlib].forEach(URL.revokeObjectURL);
  const packages = downloads.map((bundle) => unsqueeze(bundle, pyodide));
  packages.forEach((files) => writeFiles(pyodide, files));
  // Left to `import`, each would be compiled in one go, which Chromium refuses for more than 8 MB.
  for (const path of plan.libraries ?? []) await pyodide._api.loadDynlib(path).catch(console.warn);
  const later = [...plan.art, ...plan.later].map((bundle) => new LateBundle(bundle, pyodide, fail));
  const modules = {};
  for (const [index, module] of plan.modules.entries()) {
    const files = module.files ? new LateBundle(module, pyodide, fail) : packages[bundles.indexOf(module) - 1];
    modules[module.name] = await glues[index].load(files, pyodide, fail);
    // Waiting for physics halts the page, so it is fetched in case. The interface is larger, and asks for itself.
    if (module.files && module.name === "physics") later.push(files);
  }
  return { pyodide, modules, later };
}

/** It calls `fetchTheRest` once the game shows, and `fetchArt` sooner if the first view needs models or pictures. */
function play(gl, borrowed, fetchArt, fetchTheRest, fail) {
  const makePlayer = borrowed.copy(); // Pyodide frees an argument when the call returns
  const input = new Input(canvas);
  let player = null; // it is made in a frame, since the context can be lost before the first one too
  let wasLost = false;
  let lastFrame = 0; // in milliseconds
  canvas.addEventListener("webglcontextlost", () => (wasLost = true));

  function prepare() {
    const mustRestore = wasLost;
    wasLost = false;
    if (!player) {
      player = makePlayer();
      addButtons(input, player);
    } else if (mustRestore) {
      player.restore_context();
    }
  }

  const step = (milliseconds) => player.frame(milliseconds / 1000, input.take(), gl.drawingBufferWidth, gl.drawingBufferHeight);

  // A phone may close a hidden page without another frame, so the game hears now, while it can still pause and save.
  watchSight((isOut) => {
    if (!isOut || !cover.hidden || gl.isContextLost()) return;
    try {
      for (let count = 1; count <= LAST_FRAMES && !player.has_quit; count++) step(lastFrame + count * TICK_MS);
    } catch (error) {
      fail(error);
    }
  });

  function frame(milliseconds) {
    // A game goes on loading out of sight, and one on a server must keep up with it.
    if (isOutOfSight() && cover.hidden && !player.is_online) return requestAnimationFrame(frame);
    lastFrame = milliseconds;
    try {
      if (gl.isContextLost()) {
        cover.hidden = false;
        report("The graphics were reset. Waiting for them to come back", 1);
      } else {
        prepare();
        fitCanvas();
        if (step(milliseconds) && !cover.hidden && !hasFailed()) {
          cover.hidden = true;
          fetchTheRest();
        } else if (!cover.hidden && player.awaits_art) {
          report("Loading the models", 0.96);
          fetchArt();
        }
        document.getElementById("waiting").hidden = !player.is_waiting;
        const mayLock = apology.hidden && !hasFailed();
        input.lockPointer(mayLock && player.wants_pointer_lock, mayLock && player.locks_on_click);
        window.glowtown.ticks = player.ticks;
        if (player.has_quit) return offerToPlayAgain();
      }
    } catch (error) {
      // Any call may fail if the context was lost during the frame, and the browser reports the loss only afterwards.
      return setTimeout(() => (wasLost || gl.isContextLost() ? requestAnimationFrame(frame) : fail(error)), LOSS_REPORTED_MS);
    }
    if (!hasFailed()) requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);
}

/** For a script's error. The rest of the game goes on, as it does on the desktop. */
function apologise(details) {
  if (hasFailed()) return;
  // Once it has been dismissed, it isn't shown again.
  if (!window.glowtown.error) apology.hidden = false;
  window.glowtown.error ??= details;
  const list = apology.querySelector("pre");
  if (list.textContent.length < MOST_DETAILS && !list.textContent.includes(details)) list.append(`${details}\n`);
  document.getElementById("play-on").onclick = () => {
    apology.hidden = true;
    canvas.focus();
  };
}

/** It shows once the game does, takes no input, and goes by itself. */
function notify(text) {
  const notice = Object.assign(document.getElementById("notice"), { textContent: text, hidden: false });
  const hideLater = () => (cover.hidden ? setTimeout(() => (notice.hidden = true), NOTICE_MS) : setTimeout(hideLater, 500));
  hideLater();
}

/** A page has nowhere to quit to. */
function offerToPlayAgain() {
  Object.assign(document.getElementById("message"), { textContent: "Thanks for playing.", className: "ended" });
  const again = Object.assign(document.getElementById("reload"), { textContent: "Play again", hidden: false });
  document.querySelector("progress").hidden = true;
  cover.hidden = false;
  document.exitPointerLock?.();
  if (document.fullscreenElement) document.exitFullscreen();
  // The key that chose to quit may still be down, and would press it.
  again.onkeydown = (event) => event.repeat && event.preventDefault();
  again.focus();
}

/** Times the frames while the game downloads and nothing is drawn, which shows whether a battery saver holds them back. */
function watchDisplay() {
  const display = { isPhone, refreshSeconds: 0 };
  const gaps = [];
  const after = (last) => (now) => {
    gaps.push((now - last) / 1000);
    // Starting Python holds up some of them, so it goes by the quicker ones, and only once there are a few.
    if (gaps.length >= TIMED_FRAMES / 4) display.refreshSeconds = gaps.sort((a, b) => a - b)[gaps.length >> 2];
    if (gaps.length < TIMED_FRAMES) requestAnimationFrame(after(now));
  };
  requestAnimationFrame((now) => requestAnimationFrame(after(now)));
  return display;
}

function fitCanvas() {
  const roomy = Math.sqrt(MOST_PIXELS / (canvas.clientWidth * canvas.clientHeight));
  const density = Math.min(devicePixelRatio, isPhone ? MOST_PHONE_DENSITY : Infinity, roomy);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * density)));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

function addButtons(input, player) {
  const add = (id, offered, action) => {
    const button = document.getElementById(id);
    button.hidden = !offered;
    button.onclick = () => {
      action();
      canvas.focus();
    };
  };
  add("full-screen", document.fullscreenEnabled, () => {
    if (document.fullscreenElement) return document.exitFullscreen();
    document.documentElement.requestFullscreen();
    // Where it can be, Escape is left to the game, and has to be held to leave the full screen.
    navigator.keyboard?.lock?.(["Escape"]).catch(() => {});
  });

  // They fold away behind one small button, to leave the screen to the game's own HUD.
  const more = document.getElementById("more");
  const unfold = (open) => more.setAttribute("aria-expanded", open);
  more.onclick = (event) => {
    add("camera", player.has_cameras && navigator.maxTouchPoints > 0, () => input.tap("TouchCamera"));
    unfold(more.getAttribute("aria-expanded") === "false");
    if (event.detail) canvas.focus(); // whoever came by keyboard goes on with Tab
  };
  more.nextElementSibling.addEventListener("click", () => unfold(false));
  canvas.addEventListener("pointerdown", () => unfold(false));
}

/** `borrowed` gives the session's recording so far, in Base64. It still does after a failure. */
function offerRecording(borrowed) {
  const recording = borrowed.copy();
  for (const button of document.querySelectorAll(".recording")) {
    button.hidden = false;
    button.onclick = () => {
      const bytes = Uint8Array.from(atob(recording()), (letter) => letter.charCodeAt(0));
      const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: `${document.title}.replay` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      canvas.focus();
    };
  }
}

/** Resolves once the browser has had a chance to show it. */
function report(text, share) {
  if (!hasFailed()) document.getElementById("message").textContent = text;
  document.querySelector("progress").value = share;
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100); // a hidden tab gets no frames
  });
}
