"""What reaches the picture."""

import numpy as np
import pytest
from PIL import Image

from glowtown.hosts.events import Button, DisplayScale
from glowtown.ui.backend import UiBatch, UiImage, UiOutput


@pytest.mark.parametrize(
    ("anchor", "corner"),
    [("top_left", (16, 16)), ("top", (300, 16)), ("centre", (300, 230)), ("bottom_right", (584, 444))],
)
def test_shapes_keep_to_their_anchors(show, anchor, corner):
    assert show(lambda ui: ui.hud_rectangle(40, 20, anchor)).inked() == (*corner, corner[0] + 40, corner[1] + 20)


@pytest.mark.parametrize(
    ("size", "factor", "pixels"), [((1600, 1200), 2, 80), ((600, 1200), 3, 60), ((2160, 2160), 1, 80)]
)
def test_units_follow_the_display_and_fit_small_and_huge_screens(show, size, factor, pixels):
    screen = show(lambda ui: ui.hud_rectangle(40, 40, x=0, y=0), size=size)
    screen.run(DisplayScale(factor))
    assert screen.inked() == (0, 0, pixels, pixels)


def test_a_bar_is_clipped_to_its_fraction(show):
    row = show(lambda ui: ui.hud_bar(0.25, x=0, y=0, width=406, height=30, colour="#ff0000")).picture()[15]
    assert (row[:, 0] == 255).sum() == pytest.approx(100, abs=2)


def test_white_text_shows_on_white(show):
    assert show(lambda ui: (ui.hud_rectangle(640, 480, "centre"), ui.hud_text("Score"))).picture().min() < 60


@pytest.mark.parametrize("call", ["button", "label", "heading", "collapse"])
def test_hashes_and_percent_signs_are_shown_as_they_are(show, call):
    texts = "a", "a#", "a##", "a##b", "a###b", "a%", "a%%", "a%s", "a\0b", "a\0c"
    pictures = {show(lambda ui, text=text: getattr(ui, call)(text)).picture().tobytes() for text in texts}
    assert len(pictures) == len(texts)


def test_a_picture_keeps_its_proportions_and_survives_a_new_device(show, tmp_path, device):
    Image.new("RGB", (8, 4), (10, 200, 30)).save(tmp_path / "logo.png")
    screen = show(lambda ui: ui.hud_image("logo.png", x=0, y=0, width=100))
    screen.overlay.use_device(device)
    screen.run()
    assert screen.inked() == (0, 0, 100, 50)
    assert screen.picture()[20, 20].tolist() == [10, 200, 30]


@pytest.mark.parametrize(
    ("path", "cause"), [("no.png", "no such file"), ("bad.png", "can't be read"), ("../x", "not allowed")]
)
def test_a_bad_picture_gets_a_stand_in_and_one_warning(show, tmp_path, path, cause):
    (tmp_path / "bad.png").write_text("words")
    screen = show(lambda ui: ui.hud_image(path, x=0, y=0))
    assert screen.inked() == (0, 0, 64, 64)
    assert [cause in warning for warning in screen.warnings] == [True]


def test_a_back_end_of_your_own_gets_balanced_widgets_and_is_drawn(show):
    class Own:
        def begin_frame(self, given):
            self.kinds = []

        def widget(self, widget):
            self.kinds.append(widget.kind)
            return 99 if widget.kind == "slider" else widget.value

        def end_frame(self):
            corners = np.array([(0, 0, 0, 0, 0), (900, 0, 0, 0, 0), (0, 900, 0, 0, 0)], np.float32)
            corners.view(np.uint8)[:, 16:] = 255
            batch = UiBatch(UiImage(1, 1, b"\xff" * 4), clip=(10, 20, 30, 40), first=0, count=3)
            return UiOutput(corners.tobytes(), np.arange(3, dtype=np.uint32).tobytes(), [batch])

    values, own = [], Own()
    screen = show(lambda ui: values.append(ui.slider("mass", 1, 0, 10)), backend=own)
    assert (own.kinds, values[-1], screen.inked()) == (["panel", "slider", "end_panel"], 10, (10, 20, 30, 40))


def test_left_out_it_draws_nothing_and_changes_nothing(show):
    values = []
    screen = show(lambda ui: values.append((ui.button("Go"), ui.slider("mass", 7, 0, 1))), backend=False)
    assert Button("MouseLeft", True) in screen.click(320, 240)
    assert (set(values), screen.draws) == ({(False, 7)}, [])


def test_text_wraps_between_words_on_a_backing_that_fits_it(show):
    def size_of(**options):
        left, top, right, bottom = show(lambda ui: ui.hud_text("one two six ten", "centre", **options)).inked()
        return right - left, bottom - top

    (long, low), (short, high) = size_of(), size_of(width=100)
    assert short <= 104 < long and high > 1.8 * low
    assert 20 < size_of(width=100, backing="red")[0] - short < 32
