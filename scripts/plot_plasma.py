"""Draws docs/images/plasma.svg from the histories of the cases in yaml/pic/long.

Usage: plot_plasma.py FOLDER FIGURE, where FOLDER holds landau_2d.csv and so on.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

# The title, theory's rate for the field's amplitude, and the window of the fit.
CASES = {"landau": ("Landau damping", -0.153359, (2, 15)), "two_stream": ("Two streams", 0.225844, (16, 26))}


def main(folder: Path, target: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "plasma", "font.family": "sans-serif"})
    figure, panels = plt.subplots(2, 2, figsize=(8, 5.5), sharex="col", layout="constrained")
    for row, dim in zip(panels, (2, 3), strict=True):
        for panel, (name, (title, rate, window)) in zip(row, CASES.items(), strict=True):
            time, energy = np.loadtxt(folder / f"{name}_{dim}d.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
            fitted = (time >= window[0]) & (time <= window[1])
            if rate < 0:
                fitted &= (energy > np.roll(energy, 1)) & (energy > np.roll(energy, -1))
            height = np.median(np.log(energy[fitted]) - 2 * rate * time[fitted])
            panel.semilogy(time, energy, label="sinter-pic")
            panel.semilogy(window, np.exp(height + 2 * rate * np.array(window)), "--", label="theory's slope")
            panel.minorticks_off()
            panel.set(title=f"{title}, {dim}D", xlabel="time" if dim == 3 else "", ylabel="field energy")
    panels[0][1].legend()
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
