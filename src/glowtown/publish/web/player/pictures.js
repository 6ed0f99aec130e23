// Decodes a game's pictures. The other half is assets/web_pictures.py.

/** Returns at once. The result later gains an `error`, or RGBA `pixels` and their size, before and after shrinking. */
export function decodePicture(bytes, longestSide) {
  const job = { error: "", width: 0, height: 0, pixels: null };
  createImageBitmap(new Blob([bytes]), { colorSpaceConversion: "none" })
    .then((bitmap) => {
      const shrink = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
      const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * shrink)));
      // A 2D canvas loses colour only as far as a pixel is see-through, which blending then hides.
      const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      context.imageSmoothingQuality = "high";
      context.drawImage(bitmap, 0, 0, width, height);
      const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
      Object.assign(job, { width, height, pixels, fullWidth: bitmap.width, fullHeight: bitmap.height });
    })
    .catch((error) => (job.error = String(error)));
  return job;
}
