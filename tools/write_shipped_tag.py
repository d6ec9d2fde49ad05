"""Write weightfiles into a folder as the globaltag ild, each as the payload of its file's name.

python tools/write_shipped_tag.py FOLDER WEIGHTFILE...
"""

import sys
from pathlib import Path

from billfish.conditions.folder import write_tag

folder, *weightfiles = map(Path, sys.argv[1:])
write_tag(
    folder,
    "ild",
    {path.stem: path.read_bytes() for path in weightfiles},
    description="Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.",
    publish=True,
    replace_published=True,
)
