"""ModeSelector: the kind of event and the true tag, from all hadronic B candidates at once."""
