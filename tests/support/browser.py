"""Starts the Chromium on PATH through Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM_PATH = shutil.which("chromium")
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@contextmanager
def launch_chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM_PATH, args=[*OFFLINE_FLAGS, *flags]
        )
        try:
            yield browser
        finally:
            browser.close()


def block_network(page):
    page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())


def wait_until_rendered(page):
    """Wait until the view in `page`, or in a frame, shows its current state in full detail."""
    page.wait_for_function("() => document.getElementById('graph')?.ariaBusy === 'false'")
