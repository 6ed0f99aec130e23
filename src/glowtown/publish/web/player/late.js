// What arrives once Python runs. Its files exist from the start, and reading one that is still on its way fetches
// it there and then. So the speed of a connection can cost a wait, but can't change what a game does.
import { fetchBundle, fetchBundleNow } from "./bundles.js";

const PATIENCE_MS = 30000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 15000];
const IO_ERROR = 29; // Emscripten's EIO

/** It can stand in for the Map of a bundle that has arrived. */
export class LateBundle {
  #plan;
  #pyodide;
  #fail;
  #nodes = new Map();
  #files;
  #failure;
  #background = new AbortController();

  /** `plan.files` has each file's size by its path. `fail` ends the game, if a file that it waits for never comes. */
  constructor(plan, pyodide, fail) {
    this.#plan = plan;
    this.#pyodide = pyodide;
    this.#fail = fail;
    for (const [path, size] of Object.entries(plan.files)) {
      if (path.startsWith("/")) this.#nodes.set(path, this.#makeNode(path, size));
    }
  }

  get url() {
    return this.#plan.url;
  }

  get hasArrived() {
    return Boolean(this.#files);
  }

  has(path) {
    return Object.hasOwn(this.#plan.files, path);
  }

  keys() {
    return Object.keys(this.#plan.files);
  }

  /** It blocks until the file is here. */
  get(path) {
    if (this.#failure) throw this.#failure;
    if (!this.#files) {
      this.#background.abort(); // or the browser's cache would make this request wait for that one
      try {
        this.#take(fetchBundleNow(this.#plan, this.#pyodide, PATIENCE_MS));
      } catch (error) {
        this.#fail((this.#failure = error));
        throw error;
      }
    }
    return this.#files.get(path);
  }

  async fetch() {
    if (!this.#files) this.#take(await fetchBundle(this.#plan, undefined, this.#background.signal));
  }

  #makeNode(path, size) {
    const { FS } = this.#pyodide;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    const node = FS.create(path);
    const open = () => {
      try {
        this.get(path);
      } catch {
        throw new FS.ErrnoError(IO_ERROR); // any other kind would destroy Python
      }
    };
    return Object.assign(node, { usedBytes: size, stream_ops: { ...node.stream_ops, open } });
  }

  #take(files) {
    this.#files = files;
    for (const [path, node] of this.#nodes) node.contents = files.get(path);
  }
}

/** Fetches those that the service worker has kept. A request that blocks goes past it, and so would fail offline. */
export async function fetchKept(bundles) {
  try {
    if (!navigator.serviceWorker?.controller) return;
    await Promise.all(bundles.map(async (bundle) => (await caches.match(bundle.url)) && bundle.fetch()));
  } catch (error) {
    console.warn(error.message); // they will be fetched as usual
  }
}

/** Resolves once all have arrived. Those that fail are tried again for as long as it takes, after the others. */
export async function fetchInBackground(bundles) {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    for (const bundle of bundles) {
      await bundle.fetch().catch((error) => bundle.hasArrived || console.warn(error.message));
    }
    if (bundles.every((bundle) => bundle.hasArrived)) return;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
