// Fetches the parts of fonts as text comes to need them, and draws their glyphs. The other half is fonts/web_faces.py.
import { fetchBundle, writeFiles } from "./bundles.js";

const RETRY_MS = 5000;
const LARGEST_GLYPH_EMS = 8;

export function load(pyodide) {
  const parts = new Map();
  let context;

  function install(path, part) {
    // A new face is usually usable at once. If the browser refuses it, its own font draws instead.
    const face = new FontFace(part.family, pyodide.FS.readFile(path));
    document.fonts.add(face);
    part.isReady = face.status === "loaded";
    face.loaded.catch(console.warn).then(() => (part.isReady = true));
  }

  function download(path, part, bundle) {
    const arrive = (files) => {
      writeFiles(pyodide, files);
      install(path, part);
    };
    fetchBundle(bundle).then(arrive, (error) => {
      console.warn(error.message);
      setTimeout(download, RETRY_MS, path, part, bundle);
    });
  }

  /** A part with no `url` came with the game. */
  function isReady(path, url, size) {
    if (!parts.has(path)) {
      const part = { family: `glowtown-${parts.size}`, isReady: false };
      parts.set(path, part);
      if (url) download(path, part, { url, size });
      else install(path, part);
    }
    return parts.get(path).isReady;
  }

  /** Lengths are in pixels from the pen, and `pixels` is RGBA. */
  function draw(path, character, emPixels) {
    context ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const font = `${emPixels}px ${parts.get(path).family}, sans-serif`;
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

  return { isReady, draw };
}
