"""Lists of tracks and photons under a mass hypothesis."""
