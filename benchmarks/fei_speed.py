"""CPU time and memory of the FEI, and of the processors that share its kernels.

python benchmarks/fei_speed.py EVENTS.root [EVENTS]
"""

import resource
import sys
import time
from collections import Counter

import billfish as bf
from billfish_processors.analysis.decays.reconstruct import ReconstructDecay
from billfish_processors.analysis.fitting.processors import MassFit, VertexFit
from billfish_processors.analysis.lists.fill import FillParticleList
from billfish_processors.analysis.matching.processor import MatchMCTruth
from billfish_processors.upsilon.beams import BeamParameters
from billfish_processors.upsilon.fei.processor import FEI

D_MODES = ["D0:raw -> K-:good pi+", "D0:raw -> K-:good pi+ pi0", "D0:raw -> K-:good pi+ pi+ pi-"]


def timed(processor, seconds):
    """The job's summary has wall time, which a busy machine inflates."""
    process_batch = processor.process_batch

    def timing(batch):
        start = time.process_time()
        result = process_batch(batch)
        seconds[processor.name] += (time.process_time() - start) * bool(len(batch))
        return result

    processor.process_batch = timing
    return processor


def measure(processors, path, events):
    seconds, steering = Counter(), bf.Steering(globaltags=["belle2"], log_level="error")
    for processor in (BeamParameters(), *processors):
        steering.add(timed(processor, seconds))
    read = bf.run(steering, path, max_events=events, progress=False).events_read
    for processor in processors:
        made = sum(n for key, n in processor.counts.items() if key.endswith("candidates"))
        each = 1e6 * seconds[processor.name] / read
        print(f"{processor.name:12} {each:7.1f} µs and {made / read:6.2f} candidates an event")
    print(f"{read:,} events; peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB\n")


def main():
    path, events = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10_000
    tags = ["B+:feiHadronic", "B0:feiHadronic"]
    measure([FEI(), MatchMCTruth(lists=tags)], path, events)
    by_hand = [
        FillParticleList(name="pi+", decayString="pi+"),
        FillParticleList(name="K+", decayString="K+:good", cut="kaonID > 0.3"),
        FillParticleList(name="gamma", decayString="gamma", cut="E > 0.05"),
        ReconstructDecay(name="pi0", decayString="pi0:raw -> gamma gamma", cut="0.11 < M < 0.16"),
        MassFit(list_name="pi0:raw", fitted="pi0"),
        ReconstructDecay(name="D0", decayString=D_MODES, cut="1.8 < M < 1.93"),
        VertexFit(list_name="D0:raw", fitted="D0:fit"),
        MatchMCTruth(lists=["D0:fit"]),
    ]
    measure(by_hand, path, events)


if __name__ == "__main__":
    main()
