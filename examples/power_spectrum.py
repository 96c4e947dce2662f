"""The power spectrum of a growing universe, beside linear theory."""

import matplotlib.pyplot as plt
import virial

run = virial.Simulation("cosmic-web", bodies=24**3, dt=0.04, set={"cosmology.box": 200})
for redshift in 10, 3, 0:
    run.advance(until_redshift=redshift)
    spectrum = run.bodies.power_spectrum()
    linear = run.linear_power(spectrum.k)
    (line,) = plt.loglog(spectrum.k, spectrum.power, "o", label=f"z = {redshift}")
    plt.loglog(spectrum.k, linear, color=line.get_color())

plt.gca().set(xlabel="k (h/Mpc)", ylabel="P(k) (Mpc/h)³", title="Measured (dots) and linear (lines)")
plt.legend()
plt.show()
