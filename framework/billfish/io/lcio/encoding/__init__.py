"""From a batch to the records of an LCIO file."""
