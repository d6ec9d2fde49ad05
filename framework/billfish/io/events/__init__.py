"""billfish's own lossless event files. docs/files.md describes the format."""
