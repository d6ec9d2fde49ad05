"""Turns Marlin's XML steering into ours."""
