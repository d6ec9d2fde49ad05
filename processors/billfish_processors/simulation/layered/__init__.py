"""Proton collisions in a detector like ATLAS, with a calorimeter of layers and cells."""
