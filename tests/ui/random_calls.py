"""Makes random calls with random input, for the seeds from argv[1] up to argv[2]. Only clear errors may come of it."""

import contextlib
import inspect
import math
import random
import sys
import traceback
from pathlib import Path
from typing import get_args

from support import ONE_HOUSE, simulate
from ui.screen import Screen

from glowtown.api.ui import Action, Ui
from glowtown.core.buttons import BUTTONS
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.events import Button, Clipboard, DisplayScale, FocusLost, Stick, Touch, Typed, Wheel
from glowtown.render.camera.view import View
from glowtown.runtime.hud_context import HudContext

CALLS = {name: inspect.signature(call) for name, call in inspect.getmembers(Ui, inspect.isfunction) if name[0] != "_"}
TEXTS = "", "a", "b", "#", "##", "###x", "%s%n%d", "\0", "\udc80", "é漢😀", "a\nb\t", "\n" * 300, "w " * 30_000, "1e999"
NUMBERS = 0, 1, 2, 5, 30, 100, 200, 0.5, 1e-9, 1e-320, -1, -40, 1e9, -1e9, 1e15
WILD = *TEXTS, *NUMBERS, None, True, math.nan, math.inf, 10**400, b"a", [], [None], {}, (1, 2), object()
PLACES = (4, 0, 13), (40, 40, 40), (1e300, 0, -1e300), (-90, 2, 1e-320)
LIKELY = {
    "fraction": NUMBERS,
    "position": PLACES,
    "marks": ([], [{"position": place, "size": size} for place in PLACES for size in (0, 200)]),
    "Anchor": ("centre", "top_left", "right", "bottom"),
    "side": ("left", "right", "bottom"),
    "edge": ("top", "bottom"),
    "action": get_args(Action),
    "kind": ("a", "a", "b"),
    "numbers": ([0], [1, -1e9, 0.5], (1e9, 1e-320, 2, 3)),
    "colour": ("red", "#00000000", (0, 0.5, 1), [1, 1, 1, 0.5]),
    "choices": ([], ["a", "a", "b"], TEXTS, ["n"] * 500),
    "bool": (True, True, False),
    "str": TEXTS,
    "": NUMBERS,
}
SPARE_SEEDS = 30  # for calls that need luck, such as a right click that lands on a widget
KEYS = (
    "Enter",
    "Escape",
    "Tab",
    "Space",
    "ArrowDown",
    "ArrowRight",
    "PadSouth",
    "PadEast",
    "ControlLeft",
    "KeyV",
    "KeyZ",
)


def random_call(dice, name):
    arguments = {}
    for parameter in list(CALLS[name].parameters.values())[1:]:
        if parameter.default is parameter.empty or dice.random() < 0.6:
            described = "Anchor" if parameter.name == "anchor" else str(parameter)
            likely = next(values for word, values in LIKELY.items() if word in described)
            arguments[parameter.name] = dice.choice(WILD if dice.random() < 0.04 else likely)
    return name, arguments


def random_script(dice):
    """Mostly well formed, or little would get past the checks."""
    window = dice.choice(
        ["panel", "rollout", "menu_bar", "menu_bar", "dock", "dock", "toolbar", None, dice.choice(["dialog", None])]
    )
    names = ["menu", "menu", "menu_item", "end_menu", "separator"] if window == "menu_bar" else list(CALLS)
    body = dice.choices(names, k=dice.randrange(16))
    if window != "menu_bar":  # most of what follows a stray begin is refused, so begin with some that open nothing
        body = dice.choices([name for name in names if f"end_{name}" not in CALLS and name[:4] != "end_"], k=5) + body
    if window != "menu_bar" and dice.random() < 0.4:
        listed = ["row", "tile", "drag", "dropped", "tooltip", "was"]
        menu = ["context_menu", "menu_item", "end_context_menu"]
        body = ["rows", *dice.choices(listed, k=8), *menu, "end_rows", "dropped", *body]
    elif window != "menu_bar":
        body = ["button", "context_menu", "menu_item", "end_context_menu", "tree", "label", "end_tree", *body]
    return [random_call(dice, name) for name in ([window, *body, f"end_{window}"] if window else body)]


def random_events(dice, screen):
    left, top, right, bottom = dice.choice([*screen.output.areas, (0, 0, 1, 1)])
    x = dice.uniform(left, right) * screen.size[0] / screen.ui.width
    y = dice.uniform(top, bottom) * screen.size[1] / screen.ui.height
    key = dice.choice(KEYS)
    click = [screen.pointer(x, y), Button("MouseLeft", True), Button("MouseLeft", False)]
    return dice.choice(
        [
            *[[click[0], Button("MouseRight", True), Button("MouseRight", False)]] * 3,  # few land on a widget
            *[click, click[:2], click[:1], [Button(key, True), Button(key, False)]] * 2,
            [Button(dice.choice([key, dice.choice(BUTTONS)]), dice.random() < 0.6)],
            [Touch(dice.randrange(2), dice.choice(["start", "move", "end", "cancel"]), (x, y), screen.size)],
            [dice.choice([Typed, Clipboard])(dice.choice(TEXTS)[:3000])],
            [dice.choice([Wheel(dice.uniform(-9, 9)), Stick("move", dice.uniform(-1, 1), 0), FocusLost()])],
            [DisplayScale(dice.choice([1, 1.25, 3]))] * (dice.random() < 0.2),
        ]
    )


def play(device, seed, worked):
    dice = random.Random(seed)
    scripts = [random_script(dice) for _ in range(4)]

    def on_ui(ui):
        for script in scripts:
            with contextlib.suppress(ValueError), ui._frames.script():
                for name, arguments in script:
                    try:
                        getattr(ui, name)(**arguments)
                        worked.add(name)
                    except (ValueError, TypeError) as error:
                        frames = traceback.walk_tb(error.__traceback__)
                        if any("dear_imgui" in frame.f_code.co_filename for frame, _ in frames):
                            raise RuntimeError(f"seed {seed}: {name} got past the checks") from error

    screen = Screen(device, Path(__file__).parent, on_ui)
    world = simulate(ONE_HOUSE)
    screen.hud_context = HudContext(world.city, world.snapshot(), View((40, 40, 40), (4, 0, 13)), by_touch=True)
    for frame in range(80):
        if dice.random() < 0.1:
            scripts[dice.randrange(4)] = random_script(dice)
        if dice.random() < 0.03:
            screen.size = dice.choice([(1, 1), (40, 900), (640, 480), (640, 480), (1280, 1280)])
        screen.run(*random_events(dice, screen), frames=2)
        if frame % 40 == 39:
            screen.picture()


if __name__ == "__main__":
    succeeded = set()
    with contextlib.closing(OpenGLDevice.headless()) as gl:
        first, last = map(int, sys.argv[1:3])
        for each in range(first, last + SPARE_SEEDS):
            if each < last or set(CALLS) - succeeded:
                play(gl, each, succeeded)
    print(set(CALLS) - succeeded or "every call was shown")
