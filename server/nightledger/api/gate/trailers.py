"""Installed git hooks run this module by name, so it stays at this path."""

from nightledger.provenance.stamping import main

if __name__ == "__main__":
    main()
