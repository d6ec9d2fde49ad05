"""The names under which billfish stores in LCIO what LCIO has no field for."""

#: The ParticleID algorithm that holds particles' ExtraInfo, and the name of our vertex algorithm.
ALGORITHM = "billfish"
#: Far from the numbers that PIDHandler counts up from 0, and from the 0 of unregistered IDs.
ALGORITHM_ID = 1000

#: Collections that go with another bear its name and one of these. The first two are LCFIPlus's.
PARTICLES_SUFFIX = "_RP"
JETS_SUFFIX = "_rel"
EXTRA_INFO_SUFFIX = "_ExtraInfo"
#: An input collection whose name a processor has taken gets this before it.
SHADOWED_PREFIX = "input_"

#: Parameters of collections.
EXTRA_INFO_KEYS = "ParameterNames"
VERTEX_KEYS = "VertexParameterNames"
ILD_HIT_ORDER = "billfish.ILDHitOrder"
#: Parameters of events.
MAGNETIC_FIELD = "billfish.MagneticField"
EXPERIMENT = "billfish.Experiment"
