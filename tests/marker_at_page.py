"""Running `reglab mark`, and working its page from the keyboard."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from classroom import ACTIVATED, SCRIPTS


@contextmanager
def marking_server(assignment, port=0, settings="{}"):
    """Yield the process and the page's address. `settings` stands for the user's Jupyter ones."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "jupyter_server_config.json").write_text(settings)
        process = subprocess.Popen(
            [Path(SCRIPTS, "reglab"), "mark", "--no-browser", "--port", str(port)],
            cwd=assignment.root,
            env=ACTIVATED | {"JUPYTER_CONFIG_DIR": home, "JUPYTER_RUNTIME_DIR": home},
            stdout=subprocess.PIPE,
            text=True,
        )
        with process:
            try:
                yield process, process.stdout.readline().split()[-1]
            finally:
                process.kill()


class MarkerAtPage:
    def __init__(self, page, address, name):
        self.page, self._reply = page, None
        page.on("response", self._note)
        page.goto(address)
        page.get_by_label("Your name").fill(name)
        self.press("Enter")

    @property
    def answer(self):
        """The answer on the screen, as it was when it appeared."""
        return self._reply.json()["answer"]

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def choose(self, question):
        self.page.select_option("#question", question)
        self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).click()
        self.settle()

    def settle(self):
        self.page.wait_for_function("() => document.body.ariaBusy === 'false'")

    def _note(self, response):
        if response.url.endswith("/api/answer"):
            self._reply = response


def fewest_keys(ticks, lines, last):
    """Return the shortest way to give these ticks and move on."""
    if len(ticks) in (0, lines) or ticks == last:
        return ["+" if len(ticks) == lines else "." if ticks else "0"]
    if len(ticks) == lines - 1:
        return ["-", *(str(n + 1) for n in range(lines) if n not in ticks)]
    return [*(str(n + 1) for n in ticks), "Enter"]
