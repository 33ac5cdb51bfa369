"""Cursor's own history. It publishes no schema; docs/vault.md has the layouts that are known."""
