"""A receipt, or a ledger of ours or NightWatch's. What passes says only what its key signed."""

import json
from contextlib import contextmanager, suppress

from nightledger.errors import NightledgerError
from nightledger.gate.verifying import verify_files
from nightledger.ledger.receipt_file import all_lines
from tests.fuzz.targets import DATA

_KEYS = {
    "receipts/v1.jsonl": "receipts/v1.pub.pem",
    "nightwatch/signed.jsonl": "nightwatch/signing.pub.pem",
    "store-v1/ledger/0000000000.jsonl": "store-v1/keys/public/ddf1ef983f1e614b.pem",
}


def seeds():
    return [(DATA / name).read_bytes() for name in _KEYS]


@contextmanager
def checker(root, home):
    signed = {key: _records((DATA / name).read_bytes()) for name, key in _KEYS.items()}

    def check(data):
        root.write_bytes(data)
        passed = 0
        for key, records in signed.items():
            with suppress(NightledgerError):
                if verify_files(root, DATA / key).signed:
                    passed += 1
                    assert all(record in records for record in _records(data))
        assert passed or data not in originals

    originals = seeds()
    yield check


def _records(data):
    return [json.loads(line) | {"sig": None} for line in all_lines(data)]
