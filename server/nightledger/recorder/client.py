"""Installed hook lines run `python -I -S client.py AGENT`, so this file stays at this path.

Python compiles it at each run, but keeps `hook_client` compiled.
"""

import sys

if __name__ == "__main__":
    try:
        sys.path.insert(0, __file__[: -len("/client.py")])
        run_hook = __import__("hook_client").main
        del sys.path[0]
    except Exception:
        print('{"systemMessage": "Nightledger is not recording: install it again."}')
    else:
        run_hook(sys.argv[-1])
else:
    from nightledger.recorder.hook_client import MAX_PAYLOAD_BYTES, exchange, main

    __all__ = ["MAX_PAYLOAD_BYTES", "exchange", "main"]
