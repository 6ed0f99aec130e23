"""Sound in real Chromium: the desktop's checks on rendered samples, and the wait for a first click."""

import inspect

from sound import scenes
from support import glowtown_cli

# The browser counts a test's scripts as gestures, so this puts back the state that a visitor would find.
STARTS_SUSPENDED = """
window.AudioContext = class extends AudioContext {
  constructor() { super(); this.suspend(); }
};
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


def test_sound_waits_for_a_gesture_and_renders_as_on_the_desktop(web_root, tmp_path, open_game):
    project = tmp_path / "noisy"
    assert glowtown_cli("new", project, "--template", "empty").returncode == 0
    (project / "game.toml").write_text('include = ["*.wav", "*.ogg", "*.mp3", "*.flac"]\n[modules]\nsound = true\n')
    scenes.write_files(project)
    done = glowtown_cli("publish", project, "-o", web_root / "games" / "noisy")
    assert done.returncode == 0, done.stderr
    game = open_game("games/noisy/", STARTS_SUSPENDED).settle()
    game.until("not __import__('glowtown_page').streaming")
    assert game.page.evaluate(f"(window.pageSound = {PAGE_SOUND}).context") is None

    # The effect would last for 16 seconds, and is decoded before the music is.
    game.python("[game.sound.play('collapse', pitch=0.125), game.sound.music('theme')] and None")
    game.wait("pageSound.sounding().split(' ').includes('2')")
    assert game.page.evaluate("[pageSound.sounding(), pageSound.context.state]") == ["2", "suspended"]
    game.page.keyboard.press("x")
    game.wait("pageSound.context.currentTime > 0.1")
    game.python("game.sound.play('collapse', pitch=0.125) and None")
    game.wait("pageSound.sounding() === '2 3'")

    game.page.evaluate(OFFLINE_SOUND)
    game.page.evaluate("text => glowtown._pyodide.FS.writeFile('/game/scenes.py', text)", inspect.getsource(scenes))
    failures = game.page.evaluate("code => glowtown._pyodide.runPythonAsync(code)", RENDER_SCENES)
    assert not failures, failures
