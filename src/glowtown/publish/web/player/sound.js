// Plays what Python asks for through WebAudio. Python decides what is heard, and how loud.
import { watchSight } from "./sight.js";

const GLIDE_SECONDS = 0.01; // a time constant
const SHORTEST_FADE_SECONDS = 0.01;
const THRESHOLD_DB = -4;
const RATIO = 20;
const HEADROOM = 4;
const [STRAIGHT_UNTIL, CEILING] = [0.8, 0.95];
// How far a decoder may put a sound from the start of what it gives: LAME's longest delay, and a few MP3 frames.
const [EARLIEST_FRAME, LATEST_FRAME] = [-1152, 8192];
const GESTURES = ["pointerdown", "pointerup", "touchend", "keydown"];

export async function load() {
  // Otherwise an iPhone takes the game for a ring tone, which its silent switch mutes.
  if (navigator.audioSession) navigator.audioSession.type = "playback";
  const sound = new Sound(() => new AudioContext());
  // Safari wakes a context only within the gesture itself.
  for (const gesture of GESTURES) addEventListener(gesture, () => sound.wake(), { capture: true });
  // Out of sight there are no frames, so the game has paused.
  watchSight((isOut) => sound.setHidden(isOut));
  return sound;
}

export class Sound {
  #makeContext;
  #output;
  #voices = new Map();
  context = null;
  /** Whether the browser has been given leave to make sound. It may take a moment more to start. */
  woken = false;

  constructor(makeContext) {
    this.#makeContext = makeContext;
  }

  wake() {
    // Some gestures, such as Escape or the start of a touch, don't count.
    if (navigator.userActivation?.hasBeenActive === false) return;
    this.woken = true;
    if (this.#open().state !== "running") this.context.resume();
  }

  setHidden(hidden) {
    if (hidden) this.context?.suspend();
    else this.context?.resume();
  }

  /**
   * Python polls the result. It keeps the file's own rate: resampling would blur the seam of a loop.
   * For an MP3 file, `cut` has the arguments for `trim`.
   */
  decode(bytes, rate, cut) {
    const result = { done: false, seconds: 0 };
    const decoding = async () => {
      const buffer = await new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes.slice().buffer);
      return cut ? trim(buffer, ...cut) : buffer;
    };
    decoding().then(
      (buffer) => Object.assign(result, { done: true, buffer, seconds: buffer.duration }),
      () => (result.done = true),
    );
    return result;
  }

  start(id, buffer, left, right, pitch, loop, mono, fade) {
    const context = this.#open();
    // A suspended context keeps whatever it is given, and would play it all at once on waking.
    if (!loop && !this.#isAwake()) return;
    const source = new AudioBufferSourceNode(context, { buffer, loop, playbackRate: pitch });
    const envelope = new GainNode(context, { channelCount: mono ? 1 : 2, channelCountMode: "explicit" });
    const splitter = new ChannelSplitterNode(context, { numberOfOutputs: 2 });
    const merger = new ChannelMergerNode(context, { numberOfInputs: 2 });
    const sides = [left, right].map((gain) => new GainNode(context, { gain }));
    source.connect(envelope).connect(splitter);
    sides.forEach((side, index) => splitter.connect(side, mono ? 0 : index).connect(merger, 0, index));
    merger.connect(this.#output);
    if (fade) envelope.gain.setValueAtTime(0, context.currentTime).linearRampToValueAtTime(1, context.currentTime + fade);
    const end = () => {
      merger.disconnect();
      this.#voices.delete(id);
    };
    source.onended = end;
    source.start();
    this.#voices.set(id, { source, envelope, sides, end, fade, began: context.currentTime });
  }

  adjust(id, left, right, pitch) {
    const voice = this.#voices.get(id);
    if (!voice) return;
    const now = this.context.currentTime;
    [left, right].forEach((gain, index) => {
      // While time stands still, changes would pile up.
      const param = voice.sides[index].gain.cancelScheduledValues(now);
      if (now === voice.began) param.value = gain;
      else param.setTargetAtTime(gain, now, GLIDE_SECONDS);
    });
    if (voice.source.playbackRate.value !== Math.fround(pitch)) voice.source.playbackRate.value = pitch;
  }

  stop(id, fade) {
    const voice = this.#voices.get(id);
    if (!voice) return;
    const now = this.context.currentTime;
    if (!this.#isAwake()) {
      voice.source.stop();
      return voice.end();
    }
    const over = now + Math.max(fade, SHORTEST_FADE_SECONDS);
    const level = voice.fade ? Math.min(1, (now - voice.began) / voice.fade) : 1;
    voice.envelope.gain.cancelScheduledValues(now).setValueAtTime(level, now).linearRampToValueAtTime(0, over);
    voice.source.stop(over);
  }

  /** As text, which reaches Python in one call. */
  sounding() {
    return [...this.#voices.keys()].join(" ");
  }

  close() {
    this.context?.close();
    this.context = null;
    this.#voices.clear();
  }

  #isAwake() {
    return this.woken || this.context.state === "running";
  }

  #open() {
    if (!this.context) {
      this.context = this.#makeContext();
      this.#output = makeLimiter(this.context);
    }
    return this.context;
  }
}

/** Cuts a sound out of its encoder's padding. The arguments are those of `Trim` in sound/published.py. */
function trim(decoded, sampleRate, length, landmarkAt, landmark, ends) {
  const channels = landmark.map((_, channel) => decoded.getChannelData(channel));
  const start = findStart(channels, landmarkAt, landmark);
  const buffer = new AudioBuffer({ length, sampleRate, numberOfChannels: channels.length });
  channels.forEach((samples, channel) => {
    const kept = buffer.getChannelData(channel);
    kept.set(samples.subarray(Math.max(start, 0), Math.max(start + length, 0)), Math.min(Math.max(-start, 0), length));
    const exact = ends[channel];
    for (let step = 0; step < exact.length / 2; step++) {
      const share = 1 - step / (exact.length / 2);
      kept[step] += (exact[step] - kept[step]) * share;
      kept[length - 1 - step] += (exact[exact.length - 1 - step] - kept[length - 1 - step]) * share;
    }
  });
  return buffer;
}

/** The frame at which the sound must start for its landmark to fit best. */
function findStart(channels, landmarkAt, landmark) {
  let best = { start: 0, error: Infinity };
  for (let start = EARLIEST_FRAME; start <= LATEST_FRAME; start++) {
    let error = 0;
    for (let channel = 0; channel < channels.length; channel++) {
      for (let step = 0; step < landmark[channel].length && error < best.error; step++) {
        // The landmark was clipped to full scale, and some decoders don't clip.
        const sample = Math.max(-1, Math.min(1, channels[channel][start + landmarkAt + step] ?? 0));
        error += (sample - landmark[channel][step]) ** 2;
      }
    }
    if (error < best.error) best = { start, error };
  }
  return best.start;
}

/** A compressor does nearly all the work, and a soft curve rounds off what gets past it. Returns the input. */
function makeLimiter(context) {
  const compressor = new DynamicsCompressorNode(context, { threshold: THRESHOLD_DB, knee: 0, ratio: RATIO, attack: 0.001, release: 0.15 });
  // The standard makes a compressor raise everything by this much.
  const makeUp = 10 ** ((-0.6 * THRESHOLD_DB * (1 - 1 / RATIO)) / 20);
  const bend = CEILING - STRAIGHT_UNTIL;
  const curve = Float32Array.from({ length: 2049 }, (_, index) => {
    const level = (index / 1024 - 1) * HEADROOM;
    const excess = Math.abs(level) - STRAIGHT_UNTIL;
    return excess > 0 ? Math.sign(level) * (STRAIGHT_UNTIL + bend * Math.tanh(excess / bend)) : level;
  });
  compressor
    .connect(new GainNode(context, { gain: 1 / makeUp / HEADROOM }))
    .connect(new WaveShaperNode(context, { curve }))
    .connect(context.destination);
  return compressor;
}
