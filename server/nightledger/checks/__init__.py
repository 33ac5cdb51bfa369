"""Checks that ran, what the agent said about them, and whether that holds. No I/O."""
