"""A Jupyter Server with the marking page and nothing else: no files, kernels or terminals."""

import hashlib
import json
import mimetypes
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from pydantic import ValidationError, validate_call
from sqlalchemy.exc import DBAPIError
from tornado import web

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.marking.actions import Actions
from labutils.marking.question import Conflict

LARGEST_REQUEST = 30_000_000
_HERE = Path(__file__).parent
_FILES = {path.name: path for path in (_HERE / "page").glob("*.js")} | {
    "": _HERE / "page" / "index.html",
    "page.css": _HERE / "page" / "page.css",
    "markup.css": _HERE.parent / "reports" / "templates" / "markup.css",
}


class MarkingServer(ServerApp):
    default_services = ("auth", "security")  # type: ignore[assignment]

    def init_server_extensions(self) -> None:
        self.jpserver_extensions = {}
        super().init_server_extensions()

    def init_signal(self) -> None:
        """Leave Ctrl-C to stop the server at once: every mark is already saved."""


class PageHandler(JupyterHandler):
    @property
    def content_security_policy(self) -> str:
        return (
            "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
            "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
        )

    @web.authenticated
    def get(self, name: str) -> None:
        if name not in _FILES:
            raise web.HTTPError(404)
        self.xsrf_token  # noqa: B018 (reading it sets the cookie that the page sends back)
        kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(_FILES[name])[0]
        self.set_header("Content-Type", f"{kind}; charset=utf-8")
        self.finish(_FILES[name].read_bytes())


class ActionHandler(APIHandler):
    def initialize(self, action: Callable[..., Any], release: Callable[[], None]) -> None:
        self._action, self._release = action, release

    @web.authenticated
    def post(self) -> None:
        try:
            reply = self._action(**self.get_json_body() or {})
        except Conflict as error:
            reply = self._refusal(409, str(error))
        except (LabError, ValidationError) as error:
            reply = self._refusal(400, str(error))
        except DBAPIError as error:
            reply = self._refusal(503, f"The gradebook refused: {error.orig}.")
        finally:
            self._release()
        if isinstance(reply, bytes):
            self.finish(reply, set_content_type="application/zip")
        else:
            self.finish(json.dumps(reply))

    def _refusal(self, status: int, message: str) -> dict[str, str]:
        self.set_status(status)
        return {"message": message}


def serve(
    assignment: Assignment, ip: str, port: int, browser: bool, ready: Callable[[str], None]
) -> None:
    """Serve until interrupted. `ready` is given the page's address, with its token."""
    token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    settings = {
        "ip": ip,
        "port": port,
        "open_browser": browser,
        "default_url": "/mark/",
        "root_dir": _HERE / "page",
        "allow_root": True,
        "log_level": "ERROR",
        "max_body_size": LARGEST_REQUEST,
    }
    # Options on a command line outrank the user's own Jupyter settings.
    options = [f"--ServerApp.{name}={value}" for name, value in settings.items()]
    options.append(f"--IdentityProvider.token={token}")
    # The login page would otherwise let a marker set the user's Jupyter password.
    options.append("--PasswordIdentityProvider.allow_password_change=False")
    with assignment.gradebook() as gradebook:
        actions = Actions(assignment, gradebook)
        # Not the user's usual secret, or a marker's cookie would be good for their JupyterLab too.
        server = MarkingServer(cookie_secret=hashlib.sha256(token.encode()).digest())
        server.initialize(options, find_extensions=False)
        base = f"{server.base_url}mark/"
        routes: list[Any] = [
            (rf"{base}([\w.]*)", PageHandler),
            # Jupyter adds this route whichever services it is asked for.
            (f"{server.base_url}files/.*", web.ErrorHandler, {"status_code": 404}),
        ]
        for name in (name for name in vars(Actions) if not name.startswith("_")):
            action = validate_call(getattr(actions, name))
            arguments = {"action": action, "release": gradebook.db.rollback}
            routes.append((f"{base}api/{name}", ActionHandler, arguments))
        server.web_app.add_handlers(".*$", routes)
        address = f"{server.connection_url}mark/?token={token}"
        server.io_loop.add_callback(ready, address)
        server.start()
