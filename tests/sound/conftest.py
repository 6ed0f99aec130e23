import pytest
from sound.scenes import write_files


@pytest.fixture(scope="session")
def sounds(tmp_path_factory):
    """A folder of test tones."""
    write_files(folder := tmp_path_factory.mktemp("sounds"))
    return folder
