"""What a file's text, before and after, shows of work that only looks done.

Nothing here knows in which order things happened. The inspections add that.
"""
