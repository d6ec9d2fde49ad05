"""The deep tagger: a network over the particles and vertices of a jet."""
