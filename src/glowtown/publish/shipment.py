"""All that goes out with a game. A program may load another source as its game, and then both have files to ship."""

from dataclasses import dataclass, replace
from pathlib import Path

from glowtown.core.text import decode_text
from glowtown.hosts.programs import folder_of, game_request
from glowtown.project.identity import identified
from glowtown.project.sources import Source, open_source
from glowtown.publish.contents import Contents, select_contents

_ELSEWHERE = ".game/"


@dataclass(frozen=True)
class Shipment:
    source: Source
    """What the user named."""
    game: Source
    """What is played. It is `source`, unless that is a program which loads something else."""
    game_contents: Contents
    game_folder: str = ""
    """Where the game's files lie among the source's. Unless it is empty, it ends in a slash."""
    own_contents: Contents | None = None
    """The program's, if its game is something else."""

    @property
    def is_game_elsewhere(self) -> bool:
        """Whether it lies outside the program's folder, in a zip, or in an archive of the program's own."""
        return self.game_folder == _ELSEWHERE

    @property
    def beside_the_game(self) -> list[str]:
        """The program's files that lie outside its game's folder."""
        others = self.own_contents.others if self.own_contents else []
        return [path for path in others if not path.startswith(self.game_folder)]

    @property
    def contents(self) -> Contents:
        """By their paths in the source."""
        own = self.own_contents
        game = self.game_contents
        if own is None or self.is_game_elsewhere:
            return own or game
        paths = {self.game_folder + path for path in game.first + game.others} | set(self.beside_the_game)
        left_out = own.left_out | {self.game_folder + path: reason for path, reason in game.left_out.items()}
        staying = {path: reason for path, reason in left_out.items() if path not in paths and path not in own.first}
        return replace(own, others=sorted(paths - set(own.first)), left_out=staying)

    def python_texts(self) -> dict[str, str]:
        """By their paths in a site."""
        game = {
            self.game_folder + path: text for path, text in _python_in(self.game, self.game_contents.others).items()
        }
        return _python_in(self.source, self.beside_the_game) | game


def gather_shipment(source: Source, output: Path, trust: bool) -> Shipment:
    """With `trust`, a program from a zip or a URL may be run, if nothing else can tell what it loads."""
    request = game_request(source, trust)
    if request is None:
        return own_shipment(source, output)
    # The program names its level again when it is played.
    game = source.stack.enter_context(open_source(replace(request, level=None)))
    source.warn_all(message for message in game.warnings if not source.has_warned(message))
    game.warnings = source.warnings
    if game.place == source.place and game.is_project == source.is_project and game.program == source.program:
        return Shipment(source, game, select_contents(game, output))

    if not game.is_project:
        game.game = replace(game.game, title=source.game.title, description=source.game.description)
    game.game = replace(game.game, credit=game.game.credit or source.game.credit)
    if not game.game.id and (not game.is_project or request.archive is not None):
        game.game = replace(game.game, id=identified(source).id)
    folder = _folder_within(game, folder_of(source))
    own = select_contents(source, output)
    within = [path.removeprefix(folder) for path in own.others if path.startswith(folder)]
    contents = select_contents(game, output, within, _python_in(source, own.others))
    return Shipment(source, game, contents, folder, own)


def own_shipment(source: Source, output: Path) -> Shipment:
    """For a source that is its own game."""
    return Shipment(source, source, select_contents(source, output))


def _folder_within(game: Source, top: Path) -> str:
    if game.folder is None or not game.folder.is_relative_to(top):
        return _ELSEWHERE
    return "".join(f"{part}/" for part in game.folder.relative_to(top).parts)


def _python_in(source: Source, paths: list[str]) -> dict[str, str]:
    return {path: decode_text(source.files.read(path)) for path in paths if path.lower().endswith(".py")}
