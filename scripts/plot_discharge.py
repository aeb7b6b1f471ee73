"""Draws docs/images/discharge.svg from the last output of yaml/pic/turner/case_1.yaml.

Usage: plot_discharge.py OUTPUT.vtu FIGURE
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import meshio
import numpy as np

# The benchmark's densities in 1e13 / m^3, at each eighth of the gap up to its centre.
REFERENCE = {"ions": [3.615, 4.578, 6.220, 10.11, 14.05], "electrons": [0.143, 1.056, 2.848, 8.004, 13.63]}
GAP = 0.067


def main(source: Path, target: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "discharge", "font.family": "sans-serif"})
    mesh = meshio.read(source)
    order = np.argsort(mesh.points[:, 0])
    figure, panel = plt.subplots(figsize=(6.5, 3.6), layout="constrained")
    for name, half in REFERENCE.items():
        density = np.ravel(mesh.point_data[f"{name}_mean_density"])[order] / 1e13
        (line,) = panel.plot(mesh.points[order, 0] / GAP, density, label=f"{name}, sinter-pic")
        panel.plot(np.linspace(0, 1, 9), half + half[-2::-1], "o", color=line.get_color(), label=f"{name}, benchmark")
    panel.set(xlabel="x / L", ylabel="density, 10¹³ m⁻³")
    panel.legend()
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
