"""The review site: static pages, and the numbers that their scripts look up."""
