"""A file that a server won't give out is not a file that the game lacks."""

import pytest
from support import make_project

from glowtown import Game, GlowtownError, GlowtownWarning

FORBIDDEN = (403, {"Content-Length": 0}, b"")
RULES = 'game.spawn("box", {name = "rules"})'


@pytest.mark.parametrize("path", ["scripts/main.lua", "scripts/client.lua", "scripts/rules.lua"])
def test_a_refused_script_is_an_error(site, http, path):
    make_project(site / "game", {"scripts/main.lua": 'require("rules")', "scripts/rules.lua": RULES, path: ""})
    http.replies[f"/game/{path}"] = FORBIDDEN
    with pytest.raises(GlowtownError, match=rf"{path}: the server refused \(HTTP 403\)"):
        Game(http.url("game/")).step()


def test_a_refused_file_of_a_mod_is_not_passed_over(site, http, tmp_path):
    game = make_project(tmp_path / "local", {"scripts/main.lua": RULES})
    http.replies["/mod/scripts/main.lua"] = FORBIDDEN
    with pytest.raises(GlowtownError, match="HTTP 403"):
        Game(game, mods=[http.url("mod/")])


def test_a_game_plays_from_a_host_that_refuses_whatever_it_lacks(site, http):
    make_project(site / "game", {"scripts/main.lua": RULES})
    http.missing = 403
    assert Game(http.url("game/")).find("rules")


def test_a_game_with_no_script_on_such_a_host_gets_a_warning(site, http):
    make_project(site / "game", {})
    http.missing = 403
    with pytest.warns(GlowtownWarning, match=r"main\.lua.*HTTP 403.*no script"):
        Game(http.url("game/"))


@pytest.mark.parametrize("like", ["scripts/{}.py", ".{}"])
def test_a_host_may_refuse_all_python_or_all_hidden_files(http, mount_at, like):
    http.replies |= {"/game/" + like.format(name): FORBIDDEN for name in ("client", "glowtown-no-such-file")}
    assert mount_at(http.url("game/")).read_optional(like.format("client")) is None


def test_a_file_that_ftp_has_and_will_not_send_is_an_error(site, ftp, mount_at):
    make_project(site / "game", {"scripts/main.lua": RULES})
    ftp.refused.add("RETR")
    mount = mount_at(ftp.url("game/"))
    assert mount.read_optional("scripts/client.lua") is None
    with pytest.raises(GlowtownError, match=r"main\.lua: the server refused \(FTP 550\)"):
        mount.read_optional("scripts/main.lua")
