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
        left_out = [line for line in full["dependencies"] if re.split(r"[^\w.-]", line)[0] in self.config["left-out"]]
        metadata |= {key: full[key] for key in ("version", "license", "requires-python")}
        metadata["readme"] = {"text": (REPOSITORY / "README.md").read_text("utf-8"), "content-type": "text/markdown"}
        metadata["dependencies"] = [line for line in full["dependencies"] if line not in left_out]
        metadata["optional-dependencies"] = {"full": left_out}


class Files(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            names = "src/dragoman", "pyproject.toml", "README.md", "LICENSE"
            build_data["force_include"] |= {str(REPOSITORY / name): f"{COPY}/{name}" for name in names}
        else:
            build_data["force_include"][str(REPOSITORY / "src" / "dragoman")] = "dragoman"
            build_data["extra_metadata"][str(REPOSITORY / "LICENSE")] = "LICENSE"
