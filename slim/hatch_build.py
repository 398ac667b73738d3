"""Takes the files and the metadata from the repository. Links would do for the files, but not in a clone on Windows."""

import re
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

HERE = Path(__file__).resolve().parent
COPY = "repository"  # the folder in which an sdist has what it needs
REPOSITORY = HERE / COPY if (HERE / COPY).is_dir() else HERE.parent


class Metadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        full = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        metadata |= {key: full[key] for key in ("version", "license", "requires-python")}
        metadata["readme"] = {"text": (REPOSITORY / "README.md").read_text("utf-8"), "content-type": "text/markdown"}
        metadata["dependencies"] = [
            line for line in full["dependencies"] if re.split(r"[^\w.-]", line)[0] not in self.config["left-out"]
        ]


class Files(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = REPOSITORY / "src"
        files = [
            path for path in source.rglob("*") if path.is_file() and not any(map(path.match, self.config["left-out"]))
        ]
        if self.target_name == "sdist":
            files += [REPOSITORY / name for name in ("pyproject.toml", "README.md", "LICENSE")]
            places = {path: COPY / path.relative_to(REPOSITORY) for path in files}
        else:
            places = {path: path.relative_to(source) for path in files}
            build_data["extra_metadata"][str(REPOSITORY / "LICENSE")] = "LICENSE"
        build_data["force_include"] |= {str(path): place.as_posix() for path, place in places.items()}
