"""Reading, importing and exporting conversations. The ledger says when, the vault has the words."""
