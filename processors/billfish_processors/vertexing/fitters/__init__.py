"""The fitters that steering and the array API choose among."""
