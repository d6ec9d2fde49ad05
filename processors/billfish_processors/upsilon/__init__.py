"""B tagging at the Υ(4S)."""
