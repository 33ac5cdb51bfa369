"""Only what git hooks of an earlier release run by name."""
