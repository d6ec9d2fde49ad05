"""Belle II mdst files."""
