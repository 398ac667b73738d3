"""A folder for any static host: the files of `page/`, a model in Firefox's format, and Bergamot's engine."""

import hashlib
import html
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template

from dragoman.bundle import Bundle
from dragoman.firefox_files import FirefoxFiles
from dragoman.interop.web.bergamot import engine_files
from dragoman.languages import display_name

PAGE = Path(__file__).with_name("page")
SERVICE_WORKER = "offline.js"


def site(bundle: Bundle, model: FirefoxFiles, pair: str) -> dict[str, bytes]:
    """Its files, by their paths. `pair` goes into the names of the model's."""
    source, target = bundle.direction[:2]
    title = f"{display_name(source)} to {display_name(target)}"
    named = {f"model/{name}": data for name, data in model.named(pair).items()}
    files = {path.name: path.read_bytes() for path in PAGE.iterdir()} | named
    files |= {f"engine/{name}": data for name, data in engine_files().items()}
    words = {
        "title": title,
        "source": source,
        "target": target,
        "source_name": display_name(source),
        "target_name": display_name(target),
        "credit": f"The model is built on {bundle.manifest.credit}." if bundle.manifest.credit else "",
    }
    page = Template(files["index.html"].decode()).substitute({key: html.escape(word) for key, word in words.items()})
    files |= {
        "index.html": page.encode(),
        "model.json": json.dumps(_roles(named), indent=2).encode(),
        "manifest.json": json.dumps(_manifest(title, f"{source}-{target}"), indent=2).encode(),
    }
    script = files.pop(SERVICE_WORKER)
    return files | {SERVICE_WORKER: _contents(files, script) + script}


def _roles(named: Mapping[str, bytes]) -> dict[str, object]:
    """Which of the model's files is which. They come in the order of `FirefoxFiles`."""
    model, *others = named
    shortlist = others.pop() if others[-1].endswith(".bin") else None
    return {"model": model, "vocabularies": others, "shortlist": shortlist}


def _manifest(title: str, short_title: str) -> dict[str, object]:
    """What a browser must know to install the page as an app."""
    icons = [{"src": f"icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png"} for size in (192, 512)]
    colours = dict.fromkeys(("background_color", "theme_color"), "#f6f2ea")
    names = {"name": title, "short_name": short_title}
    return {**names, "start_url": "index.html", "display": "standalone", "icons": icons, **colours}


def _contents(files: Mapping[str, bytes], script: bytes) -> bytes:
    """The first lines of the service worker. A browser fetches the site anew when, and only when, they change."""
    version = hashlib.sha256(b"".join([script, *(files[name] for name in sorted(files))])).hexdigest()[:16]
    sizes = {name: len(files[name]) for name in sorted(files)}
    return f'const VERSION = "{version}";\nconst SIZES = {json.dumps(sizes, indent=2)};\n\n'.encode()
