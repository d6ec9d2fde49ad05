"""The decay-chain finder: a small graph network assigns tracks, and fits make the vertices."""
