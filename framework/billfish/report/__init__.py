"""The report on a tagger: one HTML page, with its pictures and numbers beside it."""
