"""The tests that a session deleted, skipped, narrowed or robbed of their assertions."""
