"""Prints what a library, given no hints, reads in a snapshot: read_snapshot.py LIBRARY FILE...

A line of JSON for each file has the count, the total mass in solar masses, the sums of x² in kpc² and of vy² in (km/s)²,
and the time in Myr.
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


for file in sys.argv[2:]:
    mass, x, vy, time = globals()[f"with_{sys.argv[1]}"](file)
    print(json.dumps([len(mass), float(mass.sum()), float((x**2).sum()), float((vy**2).sum()), float(time)]))
