"""Going back: restore points, rollback, diff, blame, bisect and pruning."""
