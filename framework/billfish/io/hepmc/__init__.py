"""Generated events in the text format of HepMC3."""
