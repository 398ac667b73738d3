"""Bergamot's WebAssembly engine, fetched from npm's registry by version and checksum, and kept in the cache."""

import base64
import hashlib
import io
import json
import sys
import tarfile
from typing import NamedTuple

from dragoman.errors import DragomanError
from dragoman.files import cache_folder, cause_of, read_bytes, write_bytes
from dragoman.files.fetching import NotFetchedError, fetch

REGISTRY = "https://registry.npmjs.org"


class Package(NamedTuple):
    name: str
    version: str
    sha512: str  # in Base64, as npm gives it

    @property
    def file(self) -> str:
        return f"{self.name.rpartition('/')[2]}-{self.version}.tgz"

    def matches(self, data: bytes) -> bool:
        return base64.b64encode(hashlib.sha512(data).digest()).decode() == self.sha512


ENGINE = Package(
    "@browsermt/bergamot-translator",
    "0.4.9",
    "bNuuCwM/JnsIYQCKXcYKFT4Qc5vLMoB8Nbvz8ReIgs7xzebK8Sa+R8iEK8mLvNBe/WaZ6zrPaUQilLsRT/ea8Q==",
)
# The engine's package names its licence, but lacks the text.
LICENCES = Package(
    "spdx-license-list",
    "6.12.0",
    "+nUYqm3aZMSHbjsthK+i/HHI2okTElCvqwUd4k8QcSk+FTGgjq+fsdFj2wZOaX6XmR2JdWhf/NeflNnvKOjcnQ==",
)
_NOTICE = f"""\
The two other files in this folder are Bergamot's translator, unchanged from version {ENGINE.version} of the npm package
{ENGINE.name}. Its source code is at https://github.com/browsermt/bergamot-translator.
It is under this licence:

"""


def engine_files() -> dict[str, bytes]:
    """The engine's script, its WebAssembly and its licence, by name."""
    names = "bergamot-translator-worker.js", "bergamot-translator-worker.wasm"
    files = {name: _member(ENGINE, f"worker/{name}") for name in names}
    licence = json.loads(_member(LICENCES, "licenses/MPL-2.0.json"))["licenseText"]
    return files | {"LICENSE.txt": (_NOTICE + licence).encode()}


def archive_of(package: Package) -> bytes:
    """The cache's copy, which is downloaded unless it is there and has its checksum."""
    path, url = cache_folder() / "engines" / package.file, f"{REGISTRY}/{package.name}/-/{package.file}"
    if path.is_file() and package.matches(data := read_bytes(path)):
        return data
    print(f"Downloading {url}", file=sys.stderr, flush=True)
    try:
        fetch(url, answer := io.BytesIO())
        if not package.matches(answer.getvalue()):
            raise NotFetchedError("what came has another checksum")
        path.parent.mkdir(parents=True, exist_ok=True)
    except NotFetchedError as error:
        raise DragomanError(f"cannot download ({error}); fetch {url} yourself, and save it as {path}") from None
    except OSError as error:
        raise DragomanError(f"cannot make {path.parent}: {cause_of(error)}; set DRAGOMAN_CACHE to a folder") from None
    write_bytes(path, answer.getvalue())
    return answer.getvalue()


def _member(package: Package, name: str) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(archive_of(package))) as archive:
        member = archive.extractfile(f"package/{name}")
        assert member is not None
        return member.read()
