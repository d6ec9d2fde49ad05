"""IsolatedParticles."""

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.maths.masses import ELECTRON
from billfish_processors.settings import kernel_settings

_ELECTRON, _MUON, _PHOTON = 11, 13, 22
_MASSES = {_ELECTRON: ELECTRON, _MUON: 0.1056584}
#: Wide enough for a mass in single precision, and far short of the pion's, GeV.
_MASS_TOLERANCE = 0.005


class BesideJet(bf.Parameters):
    """A lepton near a jet is isolated too if it lies further off than a b decay could throw it."""

    min_energy: float = bf.parameter(20.0, "Its lowest energy, GeV; inf admits none.", ge=0)
    cone: float = bf.parameter(0.2, "A narrower cone, rad.", gt=0, le=np.pi)
    max_cone_ratio: float = bf.parameter(0.3, "Most energy in that, over its own.", ge=0, le=1e6)
    jet_cone: float = bf.parameter(0.6, "All within this, rad, gives the axis.", gt=0, le=np.pi)
    min_relative_pt: float = bf.parameter(3.0, "Its least pT to that axis, GeV.", ge=0, le=1e6)


class IsolatedParticles(bf.KernelProcessor):
    """Find the hard electrons, muons and photons that belong to no jet.

    One is isolated if a cone about it holds little other energy, which the leptons of b and c
    decays fail. Photons very near a lepton are its radiation: they go with it, not against it.
    """

    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The particles.", optional=True)
    isolated: bf.Writes = bf.writes(
        "Isolated",
        bf.Particle,
        "All that were found, by falling energy.",
        sets={
            "IsolatedPDG": "±11, ±13 or 22, also where the input gives no PDG code.",
            "ConeEnergy": "The other energy in its cone, GeV; missing for radiation.",
            "IsRadiation": "1 for a photon that was taken along with a lepton.",
        },
    )
    electrons: bf.Writes = bf.writes("IsolatedElectrons", bf.Particle, "The electrons among them.")
    muons: bf.Writes = bf.writes("IsolatedMuons", bf.Particle, "The muons among them.")
    photons: bf.Writes = bf.writes("IsolatedPhotons", bf.Particle, "The photons among them.")
    min_lepton_energy: float = bf.parameter(10.0, "Lowest energy of a lepton, GeV.", ge=0)
    min_photon_energy: float = bf.parameter(10.0, "Lowest energy of a lone photon, GeV.", ge=0)
    cone: float = bf.parameter(0.3, "The cone's half-angle, rad.", gt=0, le=np.pi)
    max_cone_ratio: float = bf.parameter(
        0.1, "Most energy in the cone, over the particle's own.", ge=0, le=1e6
    )
    radiation_cone: float = bf.parameter(
        0.05, "Photons this near a lepton are its radiation, rad.", ge=0, le=np.pi
    )
    beside_jet: BesideJet = bf.parameter(BesideJet(), "A second way for hard leptons.")
    # No `Reads`, since few inputs have them and a job may use like names for other things.
    electron_list: str = bf.parameter(
        "Electron", "A subset, if the input has it, that marks electrons without a PDG code."
    )
    muon_list: str = bf.parameter("Muon", "The same for muons. Failing that, the mass decides.")

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish.kernels import kernel_array
        from billfish_processors.leptons.isolated_cones import ConeSettings, mark_isolated

        # JetFinder may cluster another collection of an input that has none by this name.
        if self.particles in batch:
            particles = batch[self.particles]
        else:
            particles = bf.Collection.absent(bf.Particle, len(batch))
        kind = self._kinds(particles, batch)
        cone_energy, radiated = np.full(len(kind), np.nan), np.zeros(len(kind), bool)
        mark_isolated(
            particles.stack("px", "py", "pz", "energy"),
            kernel_array(particles.offsets, np.int64),
            kind,
            kernel_settings(ConeSettings, self),
            cone_energy,
            radiated,
        )
        rows = (radiated | ~np.isnan(cone_energy)).nonzero()[0]
        offsets = rows.searchsorted(particles.offsets)
        rows = rows[np.lexsort((-particles["energy"][rows], list_indices(offsets)))]
        found = batch[self.isolated] = particles.subset(rows, offsets)
        kind, lone = kind[rows], (~radiated[rows]).nonzero()[0]
        found.extra_info["IsolatedPDG"] = np.where(particles["charge"][rows] > 0, -kind, kind)
        found.extra_info.set("ConeEnergy", cone_energy[rows[lone]], lone)
        found.extra_info["IsRadiation"] = radiated[rows]
        for name, code in (self.electrons, _ELECTRON), (self.muons, _MUON), (self.photons, _PHOTON):
            batch[name] = found.select(kind == code)

    def _kinds(self, particles: bf.Collection, batch: bf.Batch) -> np.ndarray:
        """The size of each PDG code. Delphes gives none to charged particles."""
        kind = abs(particles["pdg"])
        unnamed = (kind == 0) & (particles["charge"] != 0)
        if not unnamed.any():
            return kind
        for code, mass in _MASSES.items():
            # A mass of 0 is one that was never set.
            near = (abs(particles["mass"] - mass) < _MASS_TOLERANCE) & (particles["mass"] > 0)
            kind[unnamed & near] = code
        for code, name in (_ELECTRON, self.electron_list), (_MUON, self.muon_list):
            if name in batch:
                kind[unnamed & (batch[name].rows_of(particles) >= 0)] = code
        return kind
