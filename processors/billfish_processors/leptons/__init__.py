"""Electron identification: variables, cuts, a likelihood and boosted trees."""
