"""How much of a disc an encounter throws out, for each closest approach and each sense of spin."""

import matplotlib.pyplot as plt
import numpy as np
import virial

PERICENTRES = [10, 20, 35]  # kpc
thrown_out: dict[str, list[float]] = {"prograde": [], "retrograde": []}

for sense, inclination in ("prograde", 0), ("retrograde", 180):
    for pericentre in PERICENTRES:
        changes = {"orbit.pericentre": pericentre, "orbit.eccentricity": 1, "component.1.inclination": inclination}
        run = virial.Simulation("collision", bodies=3000, dt="2 Myr", set=changes)
        run.advance("400 Myr")
        disc = run.bodies.part("1 disc")
        distance = np.linalg.norm(disc.position - disc.centre().position, axis=1)
        thrown_out[sense].append(float(100 * disc.mass[distance > 25].sum() / disc.mass.sum()))
    plt.plot(PERICENTRES, thrown_out[sense], "o-", label=sense)

plt.gca().set(xlabel="Pericentre (kpc)", ylabel="Disc mass beyond 25 kpc (%)", ylim=0)
plt.legend()
plt.show()
