"""A private Jupyter server and a real Chromium, for tests that work as a person would."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import Locator, Page, expect, sync_playwright

PATIENCE = 90  # Seconds. Generous, as only a failing test waits this long.
PANEL = "window.jupyterapp?.shell.currentWidget"
LAPTOP = {"width": 1366, "height": 768}
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SETTINGS = {
    # Without this, a pop-up about Jupyter's news covers part of the page.
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
}


class Server(NamedTuple):
    url: str  # Ends with a slash.
    token: str

    def link(self, path: str) -> str:
        """Return an address that logs in and opens `path`, such as "lab/tree/a.ipynb"."""
        return f"{self.url}{path}{'&' if '?' in path else '?'}token={self.token}"


@dataclass
class Desk:
    """A student's folder, open in one of the two interfaces."""

    folder: Path
    server: Server
    route: str
    page: Page

    def open(self, name, notebook):
        nbformat.write(notebook, self.folder / name)
        self.ids = [cell.id for cell in notebook.cells]
        self.reopen(name)

    def reopen(self, name):
        self.page.goto(self.server.link(self.route.format(name)))
        self.page.wait_for_function(
            f"""name => {{
                const kernel = {PANEL}?.sessionContext?.session?.kernel;
                return {PANEL}?.context?.path === name && {PANEL}.isRevealed
                    && kernel?.connectionStatus === "connected" && kernel.status === "idle"
                    && !document.querySelector("#jupyterlab-splash");
            }}""",
            arg=name,
        )

    def open_cells(self, name, setup, *codes):
        """Open a notebook of these cells, run the first, and return the others' ids."""
        cells = [new_code_cell(code) for code in (setup, *codes)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        self.open(name, new_notebook(cells=cells, metadata={"kernelspec": kernel}))
        self.run(self.ids[0])
        return self.ids[1:]

    def source(self, cell_id) -> str:
        read = f"index => {PANEL}.model.cells.get(index).sharedModel.getSource()"
        return self.page.evaluate(read, self.ids.index(cell_id))

    def show(self, cell_id) -> Locator:
        index = self.ids.index(cell_id)
        self.page.evaluate(f"index => {PANEL}.content.scrollToItem(index, 'start')", index)
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]:visible')

    def run(self, cell_id, typing=None) -> Locator:
        """Go to a cell, perhaps type over it, and press Ctrl+Enter."""
        cell = self.show(cell_id)
        cell.locator(".cm-line").first.click()
        if typing is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(typing)
        self.page.keyboard.press("ControlOrMeta+Enter")
        expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\[\d+\]"))
        return cell.locator(".jp-OutputArea")


def find_chromium() -> str:
    """Return the browser's path. Without one, skip the test, or fail it in CI."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    return path


@contextmanager
def chromium_page() -> Iterator[Page]:
    """Yield a blank page the size of a small laptop's screen."""
    path = find_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS)
        try:
            page = browser.new_context(viewport=LAPTOP).new_page()
            page.set_default_timeout(PATIENCE * 1000)
            yield page
        finally:
            browser.close()


@contextmanager
def jupyter_server(
    folder: Path, app: str = "lab", env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Run `app` ("lab" or "notebook") in `folder`, apart from the user's own Jupyter settings.

    Either app serves both interfaces: JupyterLab at lab/, and Notebook 7 at notebooks/.
    Their theme follows `page.emulate_media(color_scheme=...)`.
    """
    token = secrets.token_hex(16)
    command = [
        *(sys.executable, "-m", {"lab": "jupyterlab", "notebook": "notebook"}[app]),
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.extension_manager=readonly",  # The default one asks PyPI for a list.
        "--LabApp.expose_app_in_browser=True",  # As window.jupyterapp, to ask about the kernel.
        "--JupyterNotebookApp.expose_app_in_browser=True",
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**_private_environment(home), "JUPYTER_TOKEN": token, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            yield Server(_wait_for_url(process, home), token)
        finally:
            _stop(process)


def _private_environment(home: Path) -> dict[str, str]:
    for plugin, settings in SETTINGS.items():
        path = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    return {
        **os.environ,
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", ""),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }


def _wait_for_url(process: subprocess.Popen, home: Path) -> str:
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        for record in home.glob("runtime/jpserver-*.json"):
            with suppress(json.JSONDecodeError):  # Still being written.
                return json.loads(record.read_text())["url"]
        time.sleep(0.1)
    pytest.fail(f"Jupyter did not start:\n{(home / 'log').read_text()}")


def _stop(process: subprocess.Popen) -> None:
    if process.poll() is not None:
        return
    kernels = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for kernel in kernels:
        with suppress(psutil.NoSuchProcess):
            kernel.kill()
