"""Hand-made B candidates, and dense networks whose outputs are known."""

import numpy as np

import billfish as bf
from billfish.mva.export import dense_graph
from billfish.mva.model import Model
from billfish.mva.preprocessing import Preprocessing
from billfish.mva.weightfile import Weightfile
from billfish_processors.upsilon.mode_selector import names
from billfish_processors.upsilon.mode_selector.processor import ModeSelector

SHAPES = dict(zip(names.EVENT_SHAPES, (0.4, 0.7, 0.3, 0.1, 0.2, 0.6, -0.05, 0.25), strict=True))
INPUTS = {
    **{"sigProb": 0.5, "chiProb": 0.25, "Bdaughter_sigProb": 0.3, "Bdaughter2_sigProb": 0.9},
    **{"Bdaughter_chiProb": 0.75, "deltaE": 0.01, "Mbc": 5.28, "cosTBTO": 0.4},
    **dict.fromkeys((*names.VETO_DELTAS, *names.VETO_FITS, *names.TRAINING_TRUTH), np.nan),
}
#: Every input is an ExtraInfo key of its own name.
ALIASES = {name: f"extraInfo({name})" for name in INPUTS}


def candidate(pdg, mode, sigProb=0.5, **inputs):
    return bf.Particle.new(
        pdg=pdg, extra_info=INPUTS | {"decayModeID": mode, "sigProb": sigProb} | inputs
    )


def event(*candidates, **shapes):
    """Each candidate is the arguments of `candidate`, with a mapping last for further inputs."""
    lists = {"B+:tag": [], "B0:tag": []}
    for each in candidates:
        arguments, inputs = (each[:-1], each[-1]) if isinstance(each[-1], dict) else (each, {})
        lists["B+:tag" if abs(each[0]) == 521 else "B0:tag"].append(candidate(*arguments, **inputs))
    return lists | {"extra_info": SHAPES | shapes}


def select(events, steering=None, **parameters):
    """The processor, and its events."""
    selector = ModeSelector(**{"addDstarVetoReco": False} | parameters)
    return selector, bf.testing.run(selector, events, aliases=ALIASES, **steering or {}).events


def linear_network(features, weights, biases, name="known", contract=1, **training):
    model = Model(
        dense_graph([(np.asarray(weights, float), np.asarray(biases, float))], last="Softmax"),
        dict.fromkeys(features, Preprocessing()),
        [f"class{index}" for index in range(len(biases))],
        dict.fromkeys(features, [1.0]),
    )
    return Weightfile({"model": model}, contract=contract, training={"name": name, **training})


def constant_pair(folder, categories, classes, **main_keys):
    """Parameters for networks that always give these probabilities, `classes` by number."""
    main = np.full(139, 1e-12)
    main[list(classes)] = list(classes.values())
    paths = {"cat_model_path": folder / "cat.weights", "main_model_path": folder / "main.weights"}
    linear_network(["msfeat_0"], np.zeros((3, 1)), np.log(categories)).save(paths["cat_model_path"])
    features = ["msfeat_0", *"abcd"]
    linear_network(features, np.zeros((139, 5)), np.log(main), **main_keys).save(
        paths["main_model_path"]
    )
    return paths


def of_list(event, name, key):
    return [each.extra_info.get(key) for each in event[name]]
