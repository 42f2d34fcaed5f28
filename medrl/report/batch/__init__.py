"""One report per patient for a whole cohort: in parallel, resumable, and never stale."""
