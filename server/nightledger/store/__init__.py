"""The one door for reading what was recorded: sessions, named queries and file contents."""
