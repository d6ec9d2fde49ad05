"""Runs a job's batches in other processes, on this machine or through Dask."""
