"""Assembles the HTML page from the files in static/."""

import base64
import hashlib
import re
from importlib.resources import files
from string import Template

# In dependency order. The modules share one scope, so their top-level names must be unique.
_MODULE_NAMES = (
    "payload",
    "dom",
    "camera",
    "frame",
    "raster",
    "layer",
    "nodes",
    "edges",
    "labels",
    "selection",
    "renderer",
    "legend",
    "snapshot",
    "details",
    "search",
    "gestures",
    "main",
)
_IMPORT_PATTERN = re.compile(r'^import \{[^}]*\} from "[^"]+";\n', re.MULTILINE)


def render_page(payload: str) -> str:
    """Return the page. Its content security policy allows only its own script and styles."""
    script = "".join(_IMPORT_PATTERN.sub("", _read_asset(f"{name}.js")) for name in _MODULE_NAMES)
    styles = _read_asset("page.css")
    policy = (
        f"default-src 'none'; script-src {_format_hash_source(script)}; "
        f"style-src {_format_hash_source(styles)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return Template(_read_asset("page.html")).substitute(
        policy=policy, styles=styles, payload=payload, script=script
    )


def _read_asset(name: str) -> str:
    return files().joinpath("static", name).read_text(encoding="utf-8")


def _format_hash_source(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
