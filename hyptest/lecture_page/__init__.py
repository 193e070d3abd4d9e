"""Voilà, set up for a lecture hall: offline, and for the lecturer's eyes only."""

import webbrowser
from html import escape
from pathlib import Path
from threading import Thread
from urllib.parse import urlencode

from jupyter_server.base.handlers import JupyterHandler
from traitlets.config import Config
from voila.app import Voila

from ..no_delay import NoDelayConnection
from ..own_kernel import OwnKernelOnly


class LectureServer(Voila):
    """Voilà with the page in this folder. `serve` starts it."""

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(Path(__file__).parent))

    def launch_browser(self) -> None:
        # Voilà's own leaves the token out, and lands on a login page. The token goes by way of a
        # file in a private folder, because other users can read a browser's command line.
        url = f"{self.connection_url}?{urlencode({'token': self.identity_provider.token})}"
        redirect = Path(self.connection_dir, "open.html")
        redirect.write_text(f'<meta http-equiv="refresh" content="0;url={escape(url)}">')
        Thread(target=webbrowser.open, args=[redirect.as_uri()], daemon=True).start()


def _set_xsrf_cookie(request: JupyterHandler, **_: object) -> None:
    """Without it a page that closes may not stop its kernel, and each reload leaves one behind."""
    request.xsrf_token  # noqa: B018 (reading it sets the cookie)


def serve(notebook: Path, port: int, open_browser: bool) -> None:
    """Show the outputs of `notebook` on localhost, behind a token, until Ctrl-C.

    This is what ``hyptest lecture my_copy.ipynb --port 8866`` runs.
    """
    settings = Config(
        Voila={
            "ip": "localhost",
            "port": port,
            "open_browser": open_browser,
            "auto_token": True,
            "kernel_websocket_connection_class": NoDelayConnection,  # Voilà loads no extensions
            "config_file_paths": [],  # settings meant for other dashboards must not open this one
        },
        VoilaConfiguration={
            "kernel_spec_manager_class": OwnKernelOnly,
            "prelaunch_hook": _set_xsrf_cookie,
            "show_tracebacks": True,  # whoever sees one is the person who can mend the notebook
            "file_allowlist": [],  # Voilà would serve the folder's pictures without the token
        },
        VoilaExporter={"exclude_markdown": True},
    )
    LectureServer.launch_instance([str(notebook.absolute())], config=settings)
