"""What a forked process finds ready. Only the fork server imports this."""

import gc
import importlib
import pkgutil

import nightledger
from nightledger.ledger.model import Model

# These serve other systems, or load libraries that few tests need.
_LEFT_OUT = ("provenance", "chats", "system", "watchfiles_process")


def _load(package):
    for found in pkgutil.iter_modules(package.__path__):
        if found.name not in _LEFT_OUT:
            module = importlib.import_module(f"{package.__name__}.{found.name}")
            if found.ispkg:
                _load(module)


def _build(model):
    for kind in model.__subclasses__():
        kind.model_rebuild()
        _build(kind)


_load(nightledger)
_build(Model)
gc.freeze()
