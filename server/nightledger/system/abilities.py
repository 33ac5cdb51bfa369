"""What this system can do. Code outside `system` asks here, never which system it is on."""

import sys

HAS_INOTIFY = sys.platform == "linux"
# On Windows, watchfiles has no word of lost events at all, so there each hook scans.
CAN_WATCH = sys.platform != "win32"
# Linux's keychains are reached through D-Bus.
KEYCHAIN_NEEDS_BUS = sys.platform == "linux"
# Python has no Unix sockets on Windows.
HAS_UNIX_SOCKETS = sys.platform != "win32"
# On Windows, who may open a file is decided by the list that it inherits from its folder.
HAS_MODES = sys.platform != "win32"
HAS_POSIX_SHELL = sys.platform != "win32"
# Git for Windows puts one on the agent's PATH.
SHELL = "sh" if sys.platform == "win32" else "/bin/sh"
# The variables without which a program cannot start or find the user's folders.
VITAL_VARIABLES = (
    ("SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP")
    if sys.platform == "win32"
    else ()
)
# CREATE_NO_WINDOW: a console of its own, and hidden, outlives the agent's and is shared with git.
NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
