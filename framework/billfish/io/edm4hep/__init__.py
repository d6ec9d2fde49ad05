"""EDM4hep, as podio stores it in a TTree or an RNTuple."""
