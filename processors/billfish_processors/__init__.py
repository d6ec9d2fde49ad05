"""The built-in processors of billfish, registered through entry points like any others."""
