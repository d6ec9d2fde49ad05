"""The reader of LCIO files, versions 0.8 to 2.23."""
