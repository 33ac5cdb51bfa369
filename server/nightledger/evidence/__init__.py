"""Questions about a project's files that a program can answer, and the manifest of pinned files."""
