"""A stand-in for Cursor's history, after the sources that docs/vault.md names."""

import json
import sqlite3

KEY_VALUE = "CREATE TABLE {} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"
HEADERS = "CREATE TABLE IF NOT EXISTS composerHeaders (composerId TEXT, workspaceId TEXT, value)"
STARTED = 1_776_141_470_160


class Cursor:
    """It keeps its database open, with all that it has written still in the log."""

    def __init__(self, home, journal="wal"):
        self.user = home.path / "config/Cursor/User"
        self.path = self.user / "globalStorage/state.vscdb"
        self.database = _open(self.path, journal)
        self.database.execute(KEY_VALUE.format("cursorDiskKV"))
        self._orders = {}

    def begin(self, name, folder, index="table"):
        workspace = self.user / "workspaceStorage" / f"of-{name}"
        workspace.mkdir(parents=True)
        (workspace / "workspace.json").write_text(json.dumps({"folder": folder.as_uri()}))
        if index == "table":
            self.database.execute(HEADERS)
            row = (name, workspace.name, "{}")
            self.database.execute("INSERT INTO composerHeaders VALUES (?, ?, ?)", row)
        elif index == "key":
            header = {"composerId": name, "workspaceIdentifier": {"uri": {"fsPath": str(folder)}}}
            self.put("composer.composerHeaders", {"allComposers": [header]}, "ItemTable")
        else:
            own = _open(workspace / "state.vscdb", "delete")
            listed = json.dumps({"allComposers": [{"composerId": name}]})
            own.execute("INSERT INTO ItemTable VALUES ('composer.composerData', ?)", (listed,))
            own.close()

    def turn(self, name, prompt, *replies):
        order = self._orders.setdefault(name, [])
        for kind, text in ((1, prompt), *((2, reply) for reply in replies)):
            # Ids that sort against the order of the messages.
            order.append({"bubbleId": f"b{99_999 - len(order)}", "type": kind})
            self.rewrite_last(name, text)
        data = {"createdAt": STARTED, "fullConversationHeadersOnly": order}
        self.put(f"composerData:{name}", data)

    def rewrite_last(self, name, text):
        header = self._orders[name][-1]
        content = {"toolFormerData": {"name": "read_file"}} if text is None else {"text": text}
        self.put(f"bubbleId:{name}:{header['bubbleId']}", header | content)

    def put(self, key, value, table="cursorDiskKV"):
        self.database.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, json.dumps(value)))

    def files(self):
        paths = (path for path in self.user.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def _open(path, journal):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(f"PRAGMA synchronous = normal; PRAGMA journal_mode = {journal}")
    database.execute(KEY_VALUE.format("ItemTable"))
    return database
