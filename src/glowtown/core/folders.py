"""The user's own folders, which may not exist yet."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """For what can be made or fetched again."""
    if chosen := os.environ.get("GLOWTOWN_CACHE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("glowtown", appauthor=False)


def data_folder() -> Path:
    """For what would be missed."""
    if chosen := os.environ.get("GLOWTOWN_DATA_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("glowtown", appauthor=False)
