import pytest
from ui.screen import Screen


@pytest.fixture
def show(device, tmp_path):
    def make(on_ui, **options):
        screen = Screen(device, tmp_path, on_ui, **options)
        screen.run()
        return screen

    return make
