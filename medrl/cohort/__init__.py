"""A file and a study become a cohort: integer codes, outcome, ids, and the schema that replays them."""
