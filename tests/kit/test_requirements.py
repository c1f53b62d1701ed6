"""The kit imports only what a student's requirements.txt installs."""

import sys

import grimp

COME_WITH_THEM = {"IPython", "traitlets", "cycler", "PIL"}


def test_the_kit_needs_no_other_library():
    graph = grimp.build_graph("labkit", include_external_packages=True, cache_dir=None)
    imported = {name.partition(".")[0] for name in graph.modules} - sys.stdlib_module_names
    assert {"labkit", "numpy"} <= imported
    assert imported <= {"labkit", "numpy", "scipy", "matplotlib", "ipywidgets", *COME_WITH_THEM}
