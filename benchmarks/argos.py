"""Has the real Argos Translate install an export and translate with it, with its network calls made to fail."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from common import output

TEXT = 'I love you. Mr. Smith has 20 books! "Where is the station?" She was born in 1980.'
SCRIPT = """
import socket, sys
socket.socket.connect = socket.getaddrinfo = lambda *_, **__: sys.exit("it tried the network")
from argostranslate import package, translate
package.install_from_path(sys.argv[1])
installed, = package.get_installed_packages()
print(translate.translate(sys.argv[2], installed.from_code, installed.to_code))
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="of an environment that has argostranslate")
    parser.add_argument("--model", default="en-fr")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        export = Path(home) / "model.argosmodel"
        output("export", "-m", args.model, "--format", "argos", "-o", export)
        folders = {f"XDG_{kind}_HOME": home for kind in ("DATA", "CACHE", "CONFIG")}
        subprocess.run([args.python, "-c", SCRIPT, export, TEXT], env=os.environ | folders, check=True)
    print(output("translate", "-m", args.model, TEXT), end="")
