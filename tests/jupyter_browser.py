"""Drives real JupyterLab in Chromium, for the browser tests and the benchmarks."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # milliseconds
LAB_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    # Cells outside the window must be in the page, for a test to find them.
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}


def find_chromium():
    """The path of a Chromium on PATH or installed by Playwright, or None."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None


@contextmanager
def _chromium_page(arguments, **options):
    chromium = find_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=arguments)
        context = browser.new_context(**options)
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield context.new_page()
        browser.close()


def open_page(width=1280, height=900, pixel_ratio=2):
    """A page of an exact, emulated size."""
    size = {"width": width, "height": height}
    return _chromium_page([], viewport=size, device_scale_factor=pixel_ratio)


def open_window():
    """A real window at pixel ratio 2, for timing: emulation changes what a frame costs."""
    window = ["--force-device-scale-factor=2", "--window-size=1280,1000"]
    return _chromium_page(window, no_viewport=True)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(arguments, env, python=sys.executable):
    """Run `python -m hyptest ARGUMENTS` on a free port, and give its address once it listens."""
    port = free_port()
    command = [python, "-m", "hyptest", *arguments, "--no-browser", f"--port={port}"]
    with TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w+") as log:
        server = subprocess.Popen(
            command, env=os.environ | env, stdout=log, stderr=log, cwd=scratch
        )
        try:
            for _ in range(PATIENCE // 100):
                assert server.poll() is None, Path(log.name).read_text()
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait()


@contextmanager
def jupyter_lab(folder, theme="JupyterLab Light", python=sys.executable):
    """Run `hyptest start FOLDER`, and give a function from a notebook's name to its URL."""
    token = secrets.token_hex()
    settings = LAB_SETTINGS | {"@jupyterlab/apputils-extension/themes": {"theme": theme}}
    with TemporaryDirectory() as home:
        for plugin, values in settings.items():
            file = Path(home, "settings", f"{plugin}.jupyterlab-settings")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        env = {
            "JUPYTER_TOKEN": token,
            "JUPYTER_DATA_DIR": f"{home}/data",
            "JUPYTERLAB_SETTINGS_DIR": f"{home}/settings",
            "JUPYTERLAB_WORKSPACES_DIR": f"{home}/workspaces",
        }
        arguments = ["start", str(folder), "--allow-root", "--LabApp.expose_app_in_browser=True"]
        with serve(arguments, env, python) as address:
            yield lambda name: f"{address}/lab/tree/{name}?reset&token={token}"


def open_notebook(page, url):
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def run_command(page, command):
    """Do what a menu item does, such as "notebook:run-all-cells", and wait for it to finish."""
    page.evaluate("async command => { await jupyterapp.commands.execute(command) }", command)


def drag(page, slider, fraction, steps=5):
    """Drag a slider's handle with the mouse to `fraction` of its length."""
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + fraction * track["width"], track["y"], steps=steps)
    page.mouse.up()
