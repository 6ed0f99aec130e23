import json

from glowtown.level.project import read_game_settings, read_level_settings


def places(warnings):
    return [warning.partition(":")[0] for warning in warnings]


def test_each_of_very_many_unknown_keys_is_placed_on_its_own_line():
    objects = ",\n".join([json.dumps({"model": "box", "Note": "x"})] * 5000)
    _, warnings = read_level_settings(f'{{"objects": [\n{objects}]}}'.encode(), "level.json", 1)
    assert places(warnings) == [f"level.json, line {line}" for line in range(2, 5002)]


def test_an_unknown_key_in_toml_is_placed_on_its_line_or_its_table_s():
    text = 'title = "A"\nTilte = 1\nmodules = {fysics = true}\n[models."a.obj"]\n\nscael = 2\n'
    _, warnings = read_game_settings(text.encode(), "game.toml")
    assert sorted(places(warnings)) == [f"game.toml, line {line}" for line in (2, 3, 6)]
