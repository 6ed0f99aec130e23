"""Sound in real Chromium: the desktop's checks on rendered samples, and the wait for a first click."""

import base64
import inspect

import numpy as np
from sound import encoded, scenes
from support import glowtown_cli

from glowtown.project.content import PUBLISHED_HASH, content_hash
from glowtown.project.sources import Request, open_source
from glowtown.runtime.runtime import load_from
from glowtown.sound._desktop.decoding import open_sound

# The browser counts a test's scripts as gestures, so this puts back the state that a visitor would find.
STARTS_SUSPENDED = """
window.AudioContext = class extends AudioContext {
  constructor() { super(); this.suspend(); }
};
"""
# Like Safari before 18.4, it decodes no Ogg. `padding` makes it treat an MP3 file's padding as other decoders may.
OLD_SAFARI = """
const { decodeAudioData } = BaseAudioContext.prototype;
BaseAudioContext.prototype.decodeAudioData = async function (data) {
  const bytes = new Uint8Array(data);
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  if (!/^(RIFF|fLaC|\\xff)/.test(text)) throw new DOMException("", "EncodingError");
  if (bytes[0] !== 0xff) return decodeAudioData.call(this, data);
  // Without its first frame's record, the padding stays, and that frame is decoded as silence.
  if (window.padding === "kept") bytes.fill(0, text.indexOf("Xing"), text.indexOf("Xing") + 4);
  const buffer = await decodeAudioData.call(this, data);
  (window.lengths ??= []).push(buffer.length);
  if (window.padding === "overcut" && !window.isOwnMp3) {
    for (let side = 0; side < buffer.numberOfChannels; side++) buffer.getChannelData(side).copyWithin(0, 529);
  }
  return buffer;
};
"""
LOAD_CLIP = """
import asyncio, base64, js
from glowtown.core.jobs import SlicedRunner
from glowtown.sound._web import WebAudio
js.isOwnMp3 = name.endswith(".mp3")
runner = SlicedRunner()
loading = runner.submit(WebAudio().load(open("/game/" + name, "rb").read()))
while not loading.done():
    runner.advance(0)
    await asyncio.sleep(0.001)
buffer = loading.result().content
samples = b"".join(buffer.getChannelData(side).to_bytes() for side in range(buffer.numberOfChannels))
f"{buffer.sampleRate} {buffer.numberOfChannels} {base64.b64encode(samples).decode()}"
"""
PAGE_SOUND = "glowtown._pyodide.runPython('import glowtown_page; glowtown_page.sound')"
RENDER_SCENES = """
import asyncio, importlib, sys, traceback
import glowtown_page, js, numpy as np
from glowtown.sound._web import WebAudio
sys.path.append("/game")
importlib.invalidate_caches()
import scenes

class WebRig(scenes.Rig):
    "The context is paused at the start of each frame."

    def __init__(self):
        self.context, self.rendering = js.OfflineAudioContext.new(2, 5 * scenes.RATE, scenes.RATE), None
        glowtown_page.sound = js.offlineSound(self.context)
        super().__init__(WebAudio(), "/game")

    async def advance(self):
        paused = self.context.suspend(self.frames / scenes.RATE)
        if self.rendering is None:
            self.rendering = self.context.startRendering()
        else:
            self.context.resume()
        await paused

    async def idle(self):
        await asyncio.sleep(0.002)

    async def samples(self):
        self.context.resume()
        buffer = await self.rendering
        channels = [np.frombuffer(buffer.getChannelData(side).to_bytes(), np.float32) for side in (0, 1)]
        return np.stack(channels, axis=1)[: self.frames]

failures = []
for scene in scenes.SCENES:
    try:
        await scene(WebRig())
    except AssertionError:
        failures.append(traceback.format_exc())
"\\n".join(failures)
"""
# The game's own frames stop, since drawing in software would slow every step of the rendering.
OFFLINE_SOUND = """() => {
  window.requestAnimationFrame = () => {};
  const { constructor } = pageSound;
  window.offlineSound = (context) => Object.assign(new constructor(() => context), { woken: true });
}"""


def run_async(game, code):
    return game.page.evaluate("code => glowtown._pyodide.runPythonAsync(code)", code)


def check_loops(game, files):
    """Each is as long as on the desktop and lines up with it, and has the same samples at its seam."""
    lengths = {}
    for padding in "stripped", "kept", "overcut":
        game.page.evaluate("padding => Object.assign(window, { padding, lengths: [] }) && null", padding)
        for name, data in files.items():
            rate, channels, samples = run_async(game, f"name = {name!r}{LOAD_CLIP}").split()
            heard = np.frombuffer(base64.b64decode(samples), np.float32).reshape(int(channels), -1).T
            wanted = encoded.decoded(data)
            assert (int(rate), heard.shape) == (open_sound(data).rate, wanted.shape), (name, padding)
            early, error, late = (np.std(heard - np.roll(wanted, shift, axis=0)) for shift in (-1, 0, 1))
            assert error < min(early / 2, late / 2, 0.01), (name, padding)
            assert np.abs(heard - wanted)[[0, -1]].max() < 1e-4, (name, padding)
        lengths[padding] = np.array(game.page.evaluate("lengths"))
    assert (lengths["kept"] > lengths["stripped"] + 1000).all()
    game.page.evaluate("padding = 'kept'")


def test_sound_waits_for_a_gesture_and_renders_as_on_the_desktop(web_root, tmp_path, open_game):
    project = tmp_path / "noisy"
    assert glowtown_cli("new", project, "--template", "empty").returncode == 0
    (project / "game.toml").write_text('include = ["/*.*"]\n[modules]\nsound = true\n')
    for name, data in (loops := encoded.loops()).items():
        (project / name).write_bytes(data)
    (project / "scripts" / "main.lua").write_text('local named = {"vorbis.ogg", "own.mp3", "apple.aiff"}')
    scenes.write_files(project)
    done = glowtown_cli("publish", project, "-o", web_root / "games" / "noisy")
    assert done.returncode == 0, done.stderr
    game = open_game("games/noisy/", STARTS_SUSPENDED + OLD_SAFARI).settle()
    game.until("not __import__('glowtown_page').streaming")
    assert game.page.evaluate(f"(window.pageSound = {PAGE_SOUND}).context") is None
    # Co-op compares this, and the page no longer has the files that it was made from.
    with open_source(Request(str(project))) as source:
        on_the_desktop = content_hash(source, load_from(source).opened.level)
    assert game.python(f"open('/game/{PUBLISHED_HASH}').read()") == on_the_desktop

    # The effect would last for 16 seconds, and is decoded before the music is.
    game.python("[game.sound.play('collapse', pitch=0.125), game.sound.music('theme')] and None")
    game.wait("pageSound.sounding().split(' ').includes('2')")
    assert game.page.evaluate("[pageSound.sounding(), pageSound.context.state]") == ["2", "suspended"]
    game.page.keyboard.press("x")
    game.wait("pageSound.context.currentTime > 0.1")
    game.python("game.sound.play('collapse', pitch=0.125) and None")
    game.wait("pageSound.sounding() === '2 3'")

    game.page.evaluate(OFFLINE_SOUND)
    check_loops(game, loops)
    game.page.evaluate("text => glowtown._pyodide.FS.writeFile('/game/scenes.py', text)", inspect.getsource(scenes))
    failures = run_async(game, RENDER_SCENES)
    assert not failures, failures
