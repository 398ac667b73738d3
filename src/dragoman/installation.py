"""The two distributions of this source: `dragoman`, and `dragoman-slim`, which leaves some libraries out."""

from importlib.util import find_spec

from dragoman.errors import DragomanError

LEFT_OUT = ("jinja2", "onnx", "plotly", "pyarrow", "torch")  # as in slim/pyproject.toml


def require(purpose: str, *libraries: str) -> None:
    """To be called before the work, and before they are imported."""
    if absent := [library for library in libraries if find_spec(library) is None]:
        raise not_installed(purpose, absent[0])


def not_installed(purpose: str, library: str) -> DragomanError:
    return DragomanError(
        f"{purpose} needs {library}, which the slim install leaves out; "
        'add the rest of dragoman with: pip install "dragoman-slim[full]"'
    )


def version() -> str:
    from importlib import metadata

    try:
        return metadata.version("dragoman")
    except metadata.PackageNotFoundError:
        return metadata.version("dragoman-slim")
