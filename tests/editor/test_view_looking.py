"""Ways of looking at a level in the editor."""

from editor.panels_rig import Rig
from editor.view_driver import viewing
from support import make_project

from glowtown.gpu.scoped import ResourceScope


def test_a_closed_painter_leaves_nothing_on_the_gpu(tmp_path, device, jobs):
    scope = ResourceScope(device)
    with viewing(tmp_path, [{"model": "box"}], "HHH. HHH. HHH. ####") as driver:
        driver.use_gpu(scope.device, jobs)
        driver.picture()
        driver.painter.close()
    assert scope._made == {driver._target}


def test_the_quality_commands_set_and_clear_the_setting(tmp_path, device):
    make_project(tmp_path / "game", {"level.json": {}}, "....")
    rig = Rig(device, tmp_path / "game")
    assert rig.editor.run("Quality: medium") and rig.viewport.settings.quality == "medium"
    assert rig.editor.run("Quality: usual") and rig.viewport.settings.quality is None
    rig.close()
