"""What `lint-imports` cannot check: circles of files, repeated class names, and what the faces reach into."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import earmark

SOURCE = Path(earmark.__file__).parent


def nodes(*packages):
    for package in packages:
        for file in (SOURCE / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                yield file.relative_to(SOURCE).as_posix(), node


def test_no_files_import_each_other_in_a_circle_for_types_or_lazily():
    graph = grimp.build_graph("earmark", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules) > 100


def test_each_class_name_is_used_once():
    names = Counter(node.name for _, node in nodes(".") if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_the_page_and_the_commands_use_only_the_projects_methods():
    inner = {"store", "labelling", "_workspace", "_log", "_queue", "_snapshots", "_trainer"}
    uses = [(file, node) for file, node in nodes("web", "cli") if isinstance(node, ast.Attribute)]
    assert [(file, node.lineno) for file, node in uses if node.attr in inner] == []


def test_public_names_are_listed_and_imported_only_when_used():
    code = "import earmark, sys; assert 'numpy' not in sys.modules; print(*dir(earmark))"
    listed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"Project", "Learner", "embed", "load", "simulate"} <= set(listed)


def test_every_public_name_has_a_docstring():
    from earmark.project.portable.model import Model

    public = {name: getattr(earmark, name) for name in earmark.__all__}
    for owner in (earmark.Project, earmark.Learner, Model):
        members = (name for name in dir(owner) if not name.startswith("_"))
        public |= {f"{owner.__name__}.{name}": getattr(owner, name) for name in members}
    assert [name for name, member in public.items() if not member.__doc__] == []
