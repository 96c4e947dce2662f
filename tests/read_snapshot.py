"""Prints what a library, given no hints, reads in a snapshot: read_snapshot.py LIBRARY [--gas|--heat|--ages] FILE...

A line of JSON for each file has the count, the total mass in solar masses, the sums of x² in kpc² and of vy² in (km/s)²,
and the time in Myr. With --gas it has the gas's mean density in solar masses a cubic kpc, and its mean temperature.
With --heat it has the mean internal energy in (km/s)² and h, and with --ages the least age of a star in Myr.
"""

import json
import sys


def with_yt(path):
    import yt

    snapshot = yt.load(path)
    data = snapshot.all_data()
    names = (("particle_mass", "Msun"), ("particle_position_x", "kpc"), ("particle_velocity_y", "km/s"))
    return *(data["all", name].to_value(unit) for name, unit in names), snapshot.current_time.to_value("Myr")


def with_pynbody(path):
    import pynbody

    snapshot = pynbody.load(path)
    columns = (snapshot[name].in_units(unit) for name, unit in (("mass", "Msol"), ("x", "kpc"), ("vy", "km s^-1")))
    time = snapshot.properties["time"]
    return *columns, time.in_units("Myr")


def with_swiftsimio(path):
    import numpy
    import swiftsimio

    snapshot = swiftsimio.load(path)
    groups = [getattr(snapshot, name) for name in snapshot.metadata.present_group_names]
    mass, position, velocity = (
        numpy.concatenate([getattr(group, name).to_value(unit) for group in groups])
        for name, unit in (("masses", "Msun"), ("coordinates", "kpc"), ("velocities", "km/s"))
    )
    return mass, position[:, 0], velocity[:, 1], snapshot.metadata.time.to_value("Myr")


def gas_with_yt(path):
    import yt

    data = yt.load(path).all_data()
    return data["gas", "density"].to_value("Msun/kpc**3"), data["gas", "temperature"].to_value("K")


def gas_with_pynbody(path):
    import pynbody

    snapshot = pynbody.load(path)
    return snapshot.gas["rho"].in_units("Msol kpc^-3"), snapshot.gas["temp"].in_units("K")


def gas_with_swiftsimio(path):
    import swiftsimio

    gas = swiftsimio.load(path).gas
    return gas.density.to_value("Msun/kpc**3"), gas.temperatures.to_value("K")


def heat_with_yt(path):
    import yt

    snapshot = yt.load(path)
    energies = snapshot.all_data()["PartType0", "InternalEnergy"].to_value("km**2/s**2")
    return energies.mean(), snapshot.hubble_constant * snapshot.cosmological_simulation


def heat_with_pynbody(path):
    import pynbody

    snapshot = pynbody.load(path)
    return snapshot.gas["u"].in_units("km^2 s^-2").mean(), snapshot.properties.get("h", 0)


def ages_with_pynbody(path):
    import pynbody

    return [pynbody.load(path).star["age"].in_units("Myr").min()]


if sys.argv[2].startswith("--"):
    read = globals()[f"{sys.argv[2][2:]}_with_{sys.argv[1]}"]
    for file in sys.argv[3:]:
        print(json.dumps([float(values.mean() if hasattr(values, "mean") else values) for values in read(file)]))
    sys.exit()
for file in sys.argv[2:]:
    mass, x, vy, time = globals()[f"with_{sys.argv[1]}"](file)
    print(json.dumps([len(mass), float(mass.sum()), float((x**2).sum()), float((vy**2).sum()), float(time)]))
