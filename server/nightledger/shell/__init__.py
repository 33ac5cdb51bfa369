"""The shell's grammar, and what a command line does. No I/O."""
