"""Put files into a shipped globaltag, each as the payload of its name.

python tools/ship_payload.py ild build/flavour-nets-zvres.weights

Users' outputs record the tags that made them, so after a release new weights need a new tag's name.
"""

import sys
from pathlib import Path

from billfish.conditions.folder import Folder, write_tag
from billfish.locations import shipped_folder

DESCRIPTIONS = {
    "ild": "Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.",
    "belle2": "Beams and B tagging at the Y(4S), trained on billfish's own fast simulation.",
    "atlas": "Electron identification, trained on billfish's own fast simulation.",
}

folder, tag = Folder(shipped_folder("conditions")), sys.argv[1]
old = folder.tags.get(tag)
payloads = {entry.payload: folder.read(entry) for entry in (old.entries if old else ())}
payloads |= {file.stem: file.read_bytes() for file in map(Path, sys.argv[2:])}
write_tag(
    folder.path, tag, payloads, description=DESCRIPTIONS[tag], publish=True, replace_published=True
)
