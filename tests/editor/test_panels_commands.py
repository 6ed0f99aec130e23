"""The menus, the palette, the console, and a project's own panels."""

from glowtown.editor.document.levels import ProjectLevels

PANEL = """
    editor.command("Raise", function()
      for _, id in ipairs(editor.selection) do editor.set(id, "position", vec3(0, 9, 0)) end
    end, {shortcut = "Ctrl+U", menu = "Mine", when = function() return #editor.selection > 0 end})
    function on_ui()
      ui.toolbar()
      if ui.button("Scatter") then for x = 1, 3 do editor.add({model = "box", position = {x, 0, 0}}) end end
      if ui.button("Refused") then editor.set(editor.objects(), "body.mass", -1) end
      ui.end_toolbar()
    end
"""


def prepare_for(name, document, viewport, ids):
    """Some commands need an instance, a second level, or something that is locked or hidden."""
    if name.endswith(" prefab"):
        document.set(ids[1], "glow", 1)
        path = document.make_prefab(ids[1])
        document.set(ids[1], "glow", 0.5)
        if name == "Close prefab":
            document.edit_prefab(path)
    if name in ("Delete level", "Start the game in this level"):
        ProjectLevels(document).add(name.split()[0], 24)
    if name.startswith("Group"):
        viewport.select(ids)
    if name.startswith(("Unlock", "Unhide")):
        (document.set_locked if name.startswith("Unlock") else document.set_hidden)(ids, True)


def test_every_command_runs_and_has_an_effect(open_editor):
    rig = open_editor()
    document, viewport = rig.document, rig.viewport

    def state():
        camera, places = viewport.context.camera, rig.shown
        tools = repr(viewport.settings), viewport.selection, viewport.playing, rig.panels.should_close
        summary = rig.panels._internal.state()
        return document.revision, summary, tools, repr(camera.view()), places, rig.panels.view_rect

    names = [command.name for command in rig.panels._internal.commands.matching("")]
    assert len(names) > 40
    before_each = {"Paste": "Copy", "Redo": "Undo", "Stop": "Play", "Move tool": "Select tool"}
    before_each |= {f"Show {tab}": "Show Level" for tab in ("Object", "Paint")} | {"Show Assets": "Show Console"}
    before_each |= {"Show Level": "Show Object", "Show Console": "Show Assets", "Reset layout": "Show Level"}
    before_each |= {"Show Legend": "Show Object", "Show Levels": "Show Outliner"}
    for name in sorted(names, key=lambda name: name != "Copy"):
        ids = [document.add({"model": "box", "position": [3, 5 + 3 * number, 3]}) for number in range(2)]
        document.set_parent(ids[1:], ids[0] if name == "Unparent" else None)
        viewport.select(ids if name.startswith("Parent") else ids[1:])
        prepare_for(name, document, viewport, ids)
        viewport.context.camera.look((0, 90, 90), (0, 0, 0))
        if name in before_each:
            assert rig.editor.run(before_each[name])
            viewport.select(ids[:1])
        rig.run(frames=3)
        if before_each.get(name, "").startswith("Show"):  # after the new selection has brought Object forward
            rig.editor.run(before_each[name])
            rig.run(frames=3)
        before = state()
        ran = []
        rig.on_ui = lambda ui, name=name, ran=ran: (rig._frame(ui), ran or ran.append(rig.editor.run(name)))
        rig.run(frames=4)
        rig.on_ui = rig._frame
        assert ran == [True], name
        assert state() != before or name == "Show Outliner", name  # which nothing hides
        viewport.stop()
        if rig.output.keys != "none":
            rig.press("Escape")
        assert rig.output.keys == "none", name
        document.close_prefab()
        document.delete(document.ids()[3:])
    assert rig.messages("error") == []


def test_every_menu_item_is_a_command(open_editor):
    rig = open_editor()
    rig.editor.selection = rig.document.ids()[:1]
    known = {command.name.lower() for command in rig.panels._internal.commands.matching("")}
    for menu in ("File", "Edit", "Add", "View", "Help"):
        rig.tap(menu)
        items = [name.partition("/")[2].lower() for name in rig.shown if name.startswith(f"{menu}/")]
        assert items
        assert [item for item in items if item not in known and f"add {item}" not in known] == ["prefab"] * (
            menu == "Add"
        )
        rig.press("Escape")
    rig.tap("Add", "Add/Light")
    assert rig.document.get(rig.editor.selection[0]).light
    assert rig.undo_all() == ["Add"]


def test_the_palette_makes_a_prefab_and_a_script_and_packs_the_game(open_editor, tmp_path):
    rig = open_editor({"scripts/crate.lua": "-- mine"})
    rig.tap("Outliner/crate")

    def run(search):
        rig.keys("ControlLeft", "KeyP")
        rig.type(search)
        rig.keys("Enter")
        rig.run()

    run("prefab")
    rig.keys("Enter")
    rig.tap("Add", "Add/Prefab", "Add/Prefab/crate")
    assert rig.editor.get(rig.editor.selection[0], "prefab") == "crate"
    run("new scr")
    rig.keys("Enter")
    assert "exists already" in rig.messages("error")[0]
    rig.fill("New script/Name", "spin")
    assert rig.editor.get(rig.editor.selection[0], "script") == "scripts/spin.lua"
    assert [(rig.folder / "scripts" / name).read_text()[:7] for name in ("crate.lua", "spin.lua")] == [
        "-- mine",
        "-- `sel",
    ]
    run("pack")
    rig.tap("Pack/Pack")
    rig.until(lambda: not rig.document.tasks)
    assert (tmp_path / "game.zip").stat().st_size > 0
    (tmp_path / "game.glb").write_text("old")
    run("export")
    rig.keys("Enter")
    assert rig.document.tasks == []
    rig.tap("Export glTF/Replace")
    rig.until(lambda: not rig.document.tasks)
    assert (tmp_path / "game.glb").read_bytes()[:4] == b"glTF"


def test_the_console_runs_lua_recalls_it_and_outlives_mistakes(open_editor):
    rig = open_editor()
    rig.tap("Console", "Console/Lua, such as editor.selection")
    for line in ["x = 2", "error('no')", "while true do end", "ui.rows(1)", "x * 21, {1, a = 'b'}, self"]:
        rig.type(line)
        rig.keys("Enter")
    assert rig.messages()[-1] == '42, {1, a = "b"}, nil'
    assert len(rig.messages("error")) == 3
    rig.type("editor.place('box')")
    for key in ("Enter", "ArrowUp", "Enter"):
        rig.keys(key)
    assert rig.undo_all() == ["Add", "Add"]
    rig.tap("Console/Clear")
    assert rig.messages() == []


def test_a_projects_panel_arrives_reloads_breaks_and_goes_without_harm(open_editor):
    rig = open_editor()
    file = rig.folder / "editor" / "mine.lua"
    file.parent.mkdir()

    def save(text):
        file.write_text(text) if text else file.unlink()
        rig.run(frames=25)

    save(PANEL)
    rig.tap("Toolbar/Refused", "Toolbar/Scatter", "Outliner/crate")
    rig.keys("ControlLeft", "KeyU")
    assert rig.editor.get(rig.editor.selection[0], "position") == [0, 9, 0]
    assert (len(rig.labels()), len(rig.undo_all()), len(rig.messages("error"))) == (6, 2, 1)
    save(PANEL.replace("Raise", "Lift"))
    rig.tap("Mine")
    assert [name for name in rig.shown if name.startswith("Mine/")] == ["Mine/Lift"]
    rig.press("Escape")
    for broken in (
        "function on_ui( end",
        "function on_ui() ui.dock('A') oops() end",
        "function on_ui() ui.dock('B') end",
    ):
        save(broken)
        assert "editor/mine.lua" in rig.messages("error")[-1]
        assert "Broken panels" in rig.shown
        rig.tap("Outliner/ball")
        assert rig.editor.get(rig.editor.selection[0], "name") == "ball"
    save(PANEL)
    assert {"Toolbar/Scatter", "Mine", "Broken panels"} & rig.shown.keys() == {"Toolbar/Scatter", "Mine"}
    save("not lua")
    save(None)
    assert not {"Toolbar/Scatter", "Mine", "Broken panels"} & rig.shown.keys()
