"""A project's own files of settings and tasks, read as their tools read them."""
