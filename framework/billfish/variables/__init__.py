"""Variables and cuts, evaluated a column at a time."""
