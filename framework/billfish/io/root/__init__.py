"""The ROOT container that both flat tables and event files are written in."""
