"""Pull requests: receipts, the gate that checks them, anchors and exports."""
