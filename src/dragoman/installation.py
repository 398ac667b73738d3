"""The two distributions of this source: `dragoman`, and `dragoman-slim`, which leaves some libraries out."""

from importlib.util import find_spec

from dragoman.errors import DragomanError

LEFT_OUT = ("jinja2", "onnx", "plotly", "pyarrow", "sacremoses", "torch", "xllamacpp")  # as in slim/pyproject.toml


def require(purpose: str, *libraries: str) -> None:
    """To be called before the work, and before they are imported."""
    if absent := [library for library in libraries if find_spec(library) is None]:
        raise not_installed(purpose, absent[0])


def not_installed(purpose: str, part: str) -> DragomanError:
    cure = "install the full package, dragoman, over it (in a clone: `pip install .`)"
    return DragomanError(f"{purpose} needs {part}, which dragoman-slim leaves out; {cure}")


def version() -> str:
    from importlib import metadata

    try:
        return metadata.version("dragoman")
    except metadata.PackageNotFoundError:
        return metadata.version("dragoman-slim")
