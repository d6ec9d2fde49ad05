"""From the tables of jobs to numbers of events: normalisation and template fits."""
