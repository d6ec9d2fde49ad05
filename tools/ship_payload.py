"""Put a weightfile into the shipped globaltag ild, as the payload of its file's name.

python tools/ship_payload.py build/flavour-nets-zvres.weights

Users' outputs record the tags that made them, so after a release new weights need a new tag's name.
"""

import sys
from pathlib import Path

from billfish.conditions.folder import Folder, write_tag
from billfish.locations import shipped_folder

TAG = "ild"

folder, weightfile = Folder(shipped_folder("conditions")), Path(sys.argv[1])
old = folder.tag(TAG)
payloads = {entry.payload: folder.read(entry) for entry in old.entries}
payloads[weightfile.stem] = weightfile.read_bytes()
write_tag(
    folder.path, TAG, payloads, description=old.description, publish=True, replace_published=True
)
