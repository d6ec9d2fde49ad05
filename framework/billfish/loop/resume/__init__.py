"""Keeps a job's finished work beside its output, so that `--resume` can go on from there."""
