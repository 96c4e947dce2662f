"""A satellite sinks through a star cluster, beside what Chandrasekhar's formula of dynamical friction predicts."""

import math

import matplotlib.pyplot as plt
import numpy as np
import virial

MASS, START, SOFTENING = 0.01, 2.0, 0.1  # in a Plummer sphere with G = M = a = 1
satellite = {"model": "body", "mass": MASS, "position": [START, 0, 0], "velocity": [0, START / 5**0.75, 0]}
scene = {"component": [{"model": "plummer", "mass": 1, "size": 1}, satellite]}
run = virial.Simulation("plummer", bodies=10_000, dt=0.1, softening=SOFTENING, set=scene)

times = np.arange(0, 51, 2.0)
measured = np.zeros(len(times))
for i, time in enumerate(times):
    run.advance(time)
    measured[i] = np.linalg.norm(run.bodies.position[-1] - run.bodies.part(1).centre().position)


def sinking_rate(r: float) -> float:
    speed = r / (1 + r * r) ** 0.75
    density = 3 / (4 * math.pi) / (1 + r * r) ** 2.5
    x = speed / math.sqrt(2 / (6 * math.sqrt(1 + r * r)))
    slower = math.erf(x) - 2 * x / math.sqrt(math.pi) * math.exp(-x * x)
    drag = 4 * math.pi * MASS * density * math.log(r / (1.6 * SOFTENING)) * slower / speed**2
    return float(r * drag / (speed * (2 - 1.5 * r * r / (1 + r * r))))  # the torque, over dL/dr


predicted = [START]
for _ in times[1:]:
    predicted.append(predicted[-1] - 2 * sinking_rate(predicted[-1] - sinking_rate(predicted[-1])))

plt.plot(times, measured, "o", times, predicted)
plt.gca().set(xlabel="Time", ylabel="Distance from the centre", ylim=0)
plt.legend(["Virial", "Chandrasekhar"])
plt.show()
