"""Contract 1 of ModeSelector: its slots, classes, inputs, outputs and payloads."""

from typing import NamedTuple

from billfish_processors.upsilon.fei.names import RIVALS

CONTRACT = 1
SUPPORTED_CONTRACTS = (1,)

BPLUS_PDG, B0_PDG = 521, 511
BPLUS_MODES, B0_MODES = 36, 32
#: A slot's input_id is 2 decayModeID + (PDG > 0), and this much more for a B0.
FIRST_B0_SLOT = 2 * BPLUS_MODES
SLOTS = FIRST_B0_SLOT + 2 * B0_MODES

#: The category network's classes, which are also the values of TrueCategory.
B0, BPLUS, CONTINUUM = range(3)
CATEGORY_KEYS = {
    "modeSelector_catB0": "The probability of a B0 event.",
    "modeSelector_catBp": "The probability of a B+ event.",
    "modeSelector_catCont": "The probability of a continuum event.",
}
#: The main network's classes are the slots, and then these.
BAD_TAG, CROSSFEED, NO_B = range(SLOTS, SLOTS + 3)
CLASSES = {
    "category": ("B0", "B+", "continuum"),
    "main": (*(f"slot{slot}" for slot in range(SLOTS)), "bad_tag", "cross_deltaC1", "continuum"),
}

RANK, MODE_PROBABILITY = "modeSelector_rank", "modeSelector_eqSigProb"
CALIBRATION_WEIGHT, SIGNAL_SLOT = "modeSelector_feiCalibWeight", "modeSelector_trainSigInputId"
TRUE_CATEGORY, GENERATED_MODE = "TrueCategory", "genDecayModeID"


class Block(NamedTuple):
    """A candidate's value x, which the raw vector holds as offset + factor x."""

    variable: str
    offset: float
    factor: float


BLOCKS = {
    "sigProb": Block("extraInfo(SignalProbability)", 1, 100),
    "chiProb": Block("extraInfo(chiProb)", 2, 1),
    "Bdaughter_sigProb": Block("daughter(0, extraInfo(SignalProbability))", 1, 10),
    "Bdaughter2_sigProb": Block("daughter(1, extraInfo(SignalProbability))", 1, 10),
    "Bdaughter_chiProb": Block("daughter(0, extraInfo(chiProb))", 2, 1),
    "Dst0_deltaMassDiff": Block("extraInfo(Dst0_deltaMassDiff)", 1.5, 20),
    "Dstp_deltaMassDiff": Block("extraInfo(Dstp_deltaMassDiff)", 1.5, 20),
    "Dst0_chiProb": Block("extraInfo(Dst0_chiProb)", 2, 1),
    "Dstp_chiProb": Block("extraInfo(Dstp_chiProb)", 2, 1),
    "deltaE": Block("deltaE", 1.75, 5),
    "Mbc": Block("Mbc", 1 - 20 * 5.23, 20),
    "cosTBTO": Block("extraInfo(cosTBTO)", 1, 1),
}
VETO_DELTAS = ("Dst0_deltaMassDiff", "Dstp_deltaMassDiff")
#: Beyond this size, in GeV, those count as missing.
LARGEST_DELTA = 0.05
#: Only a fitted veto has these, so an input may lack them.
VETO_FITS = ("Dst0_chiProb", "Dstp_chiProb")
#: No network is trained on these. Without Mbc, the score leaves its background shape alone.
UNUSED_BLOCKS = (*VETO_FITS, "Mbc")
EVENT_SHAPES = (
    *("sphericity", "thrust", "thrustAxisCosTheta", "aplanarity", "foxWolframR2"),
    *("harmonicMomentThrust0", "harmonicMomentThrust1", "harmonicMomentThrust2"),
)
FIRST_EVENT_COLUMN = len(BLOCKS) * SLOTS
#: After the shapes: the number of candidates, two input_ids and the experiment.
RAW_SIZE = FIRST_EVENT_COLUMN + len(EVENT_SHAPES) + 4


class Context(NamedTuple):
    """A value of TagContext. The networks take its distance from `centre` in units of `width`."""

    centre: float
    width: float
    meaning: str


CONTEXT_PREFIX = "context_"
CONTEXT = {
    "cosTheta": Context(0.5, 0.3, "|cos θ| of the tag in the CMS."),
    "daughterP": Context(1.7, 0.4, "Its first daughter's momentum there, GeV."),
    "preCutRank": Context(1, 2, "Its preCut_rank."),
    "nTracks": Context(5, 2, "Its tracks."),
    "nPhotons": Context(3, 2, "Its photons."),
    "thrustOm": Context(0.72, 0.07, "The thrust of the rest of the event."),
    "roeTracks": Context(5, 2, "The other tracks from near the beam spot."),
    "roeFarTracks": Context(0, 2, "The other tracks from elsewhere."),
    "roeCharge": Context(0, 1, "The charge of the first kind and the tag, times the tag's sign."),
    "roeKaonCharge": Context(0, 1, "The same for the kaons among them alone."),
    "roeMomentumCharge": Context(0, 1.5, "Their momenta in the CMS, summed with that sign, GeV."),
    "roeMomentum2": Context(1.5, 1, "The sum of their squares, GeV²."),
    "roeHardestLike": Context(0.7, 0.4, "The highest of the tag's sign, GeV."),
    "roeHardestUnlike": Context(0.7, 0.4, "The highest of the other sign, GeV."),
    "roeLeptonLike": Context(0, 0.7, "The highest of a lepton of the tag's sign, GeV."),
    "roeLeptonUnlike": Context(0, 0.7, "The highest of a lepton of the other sign, GeV."),
    "roeSlowLike": Context(0, 0.7, "How many of the tag's sign are below 0.2 GeV."),
    "roeSlowUnlike": Context(0, 0.7, "How many of the other sign are."),
    "roeDzSignificance": Context(1.5, 1.5, "Their mean z's distance from the tag's, in errors."),
    "roeChi2": Context(1, 1.5, "Their χ² for each degree of freedom about that mean."),
    "roeShareAtTag": Context(0.45, 0.25, "The share of them that fits the tag's z."),
}
#: The centre and width of what the shared networks take beyond basf2's inputs, by ExtraInfo key.
FURTHER_INPUTS = {CONTEXT_PREFIX + name: each[:2] for name, each in CONTEXT.items()}
FURTHER_INPUTS |= dict.fromkeys(RIVALS, (0.0, 0.15))

#: Each input's variable, unless the steering has an alias of the input's name.
CANDIDATE_INPUTS = {"PDG": "PDG", "decayModeID": "extraInfo(decayModeID)"} | {
    name: block.variable for name, block in BLOCKS.items()
}
CONTEXT_INPUTS = {key: f"extraInfo({key})" for key in FURTHER_INPUTS}
EVENT_INPUTS = {name: f"eventExtraInfo({name})" for name in EVENT_SHAPES}
#: The same, of truth. The calibration weight needs only the first part.
TAG_TRUTH = {
    "mostcommonBTagPDG": "extraInfo(mostcommonBTagPDG)",
    "mostcommonBTagDeltaP": "extraInfo(mostcommonBTagDeltaP)",
    "isContinuumEvent": f"eventExtraInfo({TRUE_CATEGORY}) == {CONTINUUM}",
}
TRAINING_TRUTH = TAG_TRUTH | {
    name: f"extraInfo({name})" for name in ("isSignal", "mostcommonBTagIndex", GENERATED_MODE)
}


def payload_name(network: str, contract: int = CONTRACT) -> str:
    return f"modeSelector_{'cat' if network == 'category' else 'main'}_model_perf_c{contract}"
