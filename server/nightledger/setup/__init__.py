"""Setting recording up, checking it, and taking it out again."""
