// Downloads and unpacks bundles. Their format is described in publish/archives.py.
const ATTEMPTS = 3;
const STALL_MS = 20000;

/** Resolves to a Map from path to bytes, or for xz to what `unsqueeze` takes. `progress` is told the share that has arrived. */
export async function fetchBundle({ url, size }, progress = () => {}, signal = undefined) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await unpack(await download(url, (bytes) => progress(Math.min(bytes / size, 1)), attempt, signal));
    } catch (error) {
      if (error.missing || signal?.aborted) throw error;
      if (attempt === ATTEMPTS) throw undownloadable(url, error);
      await new Promise((resolve) => setTimeout(resolve, 400 * attempt));
    }
  }
}

/** As `fetchBundle`, but the page stands still until it returns. It keeps trying for `patienceMs`. */
export function fetchBundleNow({ url, size }, pyodide, patienceMs) {
  const deadline = performance.now() + patienceMs;
  for (let attempt = 1; ; attempt++) {
    try {
      const bytes = downloadNow(url, attempt);
      if (isGzip(bytes) && bytes.length !== size) throw new Error("it was cut short");
      return filesIn((isGzip(bytes) ? inflateNow(bytes, pyodide._module) : bytes).buffer);
    } catch (error) {
      if (error.missing) throw error;
      if (performance.now() > deadline) throw undownloadable(url, error);
      // A page's own thread has no way to sleep.
      for (const until = performance.now() + 400 * attempt; performance.now() < until; );
    }
  }
}

/** Paths that don't start with a slash are for a module's glue, and not for Python. */
export function writeFiles(pyodide, files) {
  for (const [path, bytes] of files) {
    if (!path.startsWith("/")) continue;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, bytes, { canOwn: true });
  }
}

function undownloadable(url, cause) {
  return new Error(`${url} is damaged or could not be downloaded (${cause.message}). Check your connection, and reload.`);
}

function checkStatus(url, status) {
  // Some hosts answer 403 for a file that isn't there.
  if ([403, 404].includes(status)) {
    const error = new Error(`${url} is missing (status ${status}). Reload the page, or upload the whole site again.`);
    throw Object.assign(error, { missing: true });
  }
  if (status !== 200) throw new Error(`status ${status}`);
}

async function download(url, progress, attempt, signal) {
  const stalled = new AbortController();
  let timer;
  const stillAlive = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stalled.abort(new Error("it stalled")), STALL_MS);
  };
  try {
    stillAlive();
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => stalled.abort());
    const response = await fetch(url, { signal: stalled.signal, cache: attempt === 1 ? "default" : "reload" });
    checkStatus(url, response.status);
    const chunks = [];
    const reader = response.body.getReader();
    for (let received = 0, part; !(part = await reader.read()).done; stillAlive()) {
      chunks.push(part.value);
      progress((received += part.value.length));
    }
    return new Blob(chunks);
  } finally {
    clearTimeout(timer);
  }
}

function downloadNow(url, attempt) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  // A request that blocks gives only text. In this encoding, each letter ends in one byte of the file.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  if (attempt > 1) request.setRequestHeader("Cache-Control", "no-cache");
  request.send();
  checkStatus(url, request.status);
  const text = request.responseText;
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

/** A host may have labelled a bundle as compressed, and then the browser has inflated it already. */
function isGzip([first, second, method]) {
  return first === 0x1f && second === 0x8b && method === 8;
}

async function unpack(blob) {
  if ((await blob.slice(0, 2).text()) === "xz") {
    if ((await blob.slice(-2).text()) !== "YZ") throw new Error("it was cut short");
    return blob.arrayBuffer();
  }
  const gzipped = isGzip(new Uint8Array(await blob.slice(0, 3).arrayBuffer()));
  return filesIn(await new Response(gzipped ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob).arrayBuffer());
}

/** With the xz inside Pyodide. A bundle that is unpacked already is returned as it is. */
export function unsqueeze(bundle, pyodide) {
  if (bundle instanceof Map) return bundle;
  const wasm = pyodide._module;
  const size = new DataView(bundle).getUint32(2, true);
  const packed = new Uint8Array(bundle, 6);
  const memoryLimit = wasm._malloc(16 + packed.length + size) >>> 0;
  const [read, written, input] = [8, 12, 16].map((offset) => memoryLimit + offset);
  const output = input + packed.length;
  try {
    wasm.HEAPU32.set([0xffffffff, 0, 0, 0], memoryLimit >>> 2);
    wasm.HEAPU8.set(packed, input);
    if (wasm._lzma_stream_buffer_decode(memoryLimit, 0, 0, input, read, packed.length, output, written, size)) {
      throw new Error("Some of this game's files are damaged. Reload the page, or upload the whole site again.");
    }
    return filesIn(wasm.HEAPU8.slice(output, output + size).buffer);
  } finally {
    wasm._free(memoryLimit);
  }
}

/** With the zlib inside Pyodide. The browser's own is asynchronous, and Python may be in the middle of a system call. */
function inflateNow(bytes, wasm) {
  const [STREAM_BYTES, GZIP_WINDOW, FINISH, STREAM_END] = [56, 31, 4, 1];
  const size = new DataView(bytes.buffer).getUint32(bytes.length - 4, true);
  const stream = wasm._malloc(STREAM_BYTES + bytes.length + size) >>> 0;
  if (!stream) throw new Error("there is no memory for it");
  const input = stream + STREAM_BYTES;
  const output = input + bytes.length;
  try {
    wasm.HEAPU8.fill(0, stream, input).set(bytes, input);
    wasm.HEAPU32.set([input, bytes.length, 0, output, size], stream >>> 2);
    wasm._inflateInit2_(stream, GZIP_WINDOW, wasm._zlibVersion(), STREAM_BYTES);
    const status = wasm._inflate(stream, FINISH);
    wasm._inflateEnd(stream);
    if (status !== STREAM_END) throw new Error("its data is wrong");
    return wasm.HEAPU8.slice(output, output + size);
  } finally {
    wasm._free(stream);
  }
}

function filesIn(buffer) {
  let offset = 4 + new DataView(buffer).getUint32(0, true);
  const files = new Map();
  for (const [path, size] of JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, offset - 4)))) {
    files.set(path, new Uint8Array(buffer, offset, size));
    offset += size;
  }
  return files;
}
