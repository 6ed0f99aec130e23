// Fetches the parts of fonts as text comes to need them, and draws their glyphs. The other half is fonts/web_faces.py.
import { fetchBundle, writeFiles } from "./bundles.js";

const RETRY_MS = 5000;
const LARGEST_GLYPH_EMS = 8;

export async function load(pyodide) {
  const families = new Map();
  const requested = new Set();
  let installed = 0;
  let context;

  /** If the browser refuses a font, its own draws instead. */
  async function install(path) {
    const face = new FontFace(`glowtown-${installed++}`, pyodide.FS.readFile(path));
    await face.load().then(() => document.fonts.add(face), console.warn);
    families.set(path, face.family);
  }

  async function download(path, bundle) {
    try {
      writeFiles(pyodide, await fetchBundle(bundle));
      await install(path);
    } catch (error) {
      console.warn(error.message);
      if (!error.missing) setTimeout(download, RETRY_MS, path, bundle);
    }
  }

  /** Returns whether that part has arrived. */
  function request(path, url, size) {
    if (!requested.has(path)) download(path, { url, size });
    requested.add(path);
    return families.has(path);
  }

  /** Lengths are in pixels from the pen, and `pixels` is RGBA. */
  function draw(path, character, emPixels) {
    context ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const font = `${emPixels}px ${families.get(path)}, sans-serif`;
    context.font = font;
    const box = context.measureText(character);
    const [left, top] = [box.actualBoundingBoxLeft, box.actualBoundingBoxAscent].map((reach) => -Math.ceil(reach) - 1);
    const fit = (length) => Math.max(1, Math.min(Math.ceil(length) + 1, LARGEST_GLYPH_EMS * emPixels));
    const [width, height] = [box.actualBoundingBoxRight - left, box.actualBoundingBoxDescent - top].map(fit);
    Object.assign(context.canvas, { width, height }); // which also clears it, and forgets the font
    Object.assign(context, { font, fillStyle: "#fff" });
    context.fillText(character, -left, -top);
    const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
    return { pixels, width, left, top, advance: box.width };
  }

  const first = pyodide.FS.readdir("/fonts").filter((name) => !name.includes("."));
  await Promise.all(first.map((name) => install(`/fonts/${name}`)));
  return { request, draw };
}
