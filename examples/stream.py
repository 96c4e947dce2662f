"""A star cluster in the Milky Way's tides: its stream, and the mass that it keeps."""

import matplotlib.pyplot as plt
import virial

run = virial.Simulation("stream", bodies=2000)
times = range(0, 601, 25)  # Myr
bound = []
for time in times:
    run.advance(time)
    bound.append(run.bodies.bound_mass())

figure, (sky, history) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
x, y, z = run.bodies.position.T
sky.plot(y, z, ".", markersize=1)
sky.set(xlabel="y (kpc)", ylabel="z (kpc)", aspect="equal")
history.plot(times, bound)
history.set(xlabel="Time (Myr)", ylabel="Bound mass (Msun)")
plt.show()
