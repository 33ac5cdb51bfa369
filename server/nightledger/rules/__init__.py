"""Packs of rules, and the `policy` commands."""

from nightledger.rules.policy import check_project

__all__ = ["check_project"]
