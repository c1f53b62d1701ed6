"""IPython as marking has it: magics work, but there is no terminal and nothing is installed."""

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class MarkingShell(InteractiveShell):
    def system(self, cmd: str) -> None:
        print(f"Shell commands are not run during marking: {cmd}")

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"


def make_shell(folder: str) -> InteractiveShell:
    config = Config({"HistoryManager": {"enabled": False}})
    return MarkingShell.instance(config=config, ipython_dir=folder)
