"""The recorder as a program, with the one feature that it asks: the nudge.

`serve ROOT` runs a resident recorder. `once ROOT` records the one request on standard input.
"""

import contextlib
import sys
from pathlib import Path

from nightledger.recorder.recorder import Recorder
from nightledger.recorder.resident import serve
from nightledger.recorder.wire import Request
from nightledger.review.nudge import nudge

mode, root = sys.argv[1], Path(sys.argv[2])
if mode == "serve":
    serve(root, nudge)
else:
    with contextlib.closing(Recorder(root, nudge=nudge)) as recorder:
        sys.stdout.buffer.write(recorder.hook(Request.decode(sys.stdin.buffer.read())))
