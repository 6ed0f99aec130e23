"""No module is in an import circle. grimp also sees imports under TYPE_CHECKING, and those inside functions."""

import graphlib

import grimp


def import_circle(package):
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def test_no_module_is_in_an_import_circle():
    assert import_circle("glowtown") == []


def test_a_circle_is_found_through_type_checking_and_functions(tmp_path, monkeypatch):
    (package := tmp_path / "circular").mkdir()
    (package / "__init__.py").touch()
    (package / "a.py").write_text("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import circular.b\n")
    (package / "b.py").write_text("def late():\n    import circular.a\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(import_circle("circular")) == {"circular.a", "circular.b"}
