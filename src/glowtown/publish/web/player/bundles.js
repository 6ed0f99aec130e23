// Downloads and unpacks bundles. Their format is described in publish/bundles.py.
const ATTEMPTS = 3;
const STALL_MS = 20000;

/** Resolves to a Map from path to bytes. `progress` is told the share that has arrived. */
export async function fetchBundle({ url, size }, progress = () => {}) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await unpack(await download(url, (bytes) => progress(Math.min(bytes / size, 1)), attempt));
    } catch (error) {
      if (error.missing) throw error;
      if (attempt === ATTEMPTS) {
        throw new Error(`${url} is damaged or could not be downloaded (${error.message}). Check your connection, and reload.`);
      }
      await new Promise((resolve) => setTimeout(resolve, 400 * attempt));
    }
  }
}

export function writeFiles(pyodide, files) {
  for (const [path, bytes] of files) {
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, bytes, { canOwn: true });
  }
}

async function download(url, progress, attempt) {
  const stalled = new AbortController();
  let timer;
  const stillAlive = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stalled.abort(new Error("it stalled")), STALL_MS);
  };
  try {
    stillAlive();
    const response = await fetch(url, { signal: stalled.signal, cache: attempt === 1 ? "default" : "reload" });
    // Some hosts answer 403 for a file that isn't there.
    if ([403, 404].includes(response.status)) {
      const error = new Error(`${url} is missing (status ${response.status}). Reload the page, or upload the whole site again.`);
      throw Object.assign(error, { missing: true });
    }
    if (!response.ok) throw new Error(`status ${response.status}`);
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

async function unpack(blob) {
  // A host may have labelled it as compressed, and then the browser has inflated it already.
  const [first, second, method] = new Uint8Array(await blob.slice(0, 3).arrayBuffer());
  const gzipped = first === 0x1f && second === 0x8b && method === 8;
  const buffer = await new Response(gzipped ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob).arrayBuffer();
  let offset = 4 + new DataView(buffer).getUint32(0, true);
  const files = new Map();
  for (const [path, size] of JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, offset - 4)))) {
    files.set(path, new Uint8Array(buffer, offset, size));
    offset += size;
  }
  return files;
}
