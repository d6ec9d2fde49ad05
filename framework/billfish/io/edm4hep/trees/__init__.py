"""TTrees of split C++ objects, which podio needs and uproot cannot write."""
