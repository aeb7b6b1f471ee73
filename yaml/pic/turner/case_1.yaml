# Case 1 of the benchmark of Turner and others (2013): a capacitive discharge in helium. docs/pic.md says how to get the
# two files of cross sections, which belong beside this one.
units: si
dm_plex:
  dim: 1
  box_faces: 128
  box_upper: 0.067
degree: 1

bc_dirichlet:
  1: 0
  2: 450 * sin(2*pi * 13.56e6 * t)
bc_absorb: [1, 2]

gas: {density: 9.64e20, temperature: 300 K, mass: 6.67e-27}
species:
  electrons:
    mass: 9.109e-31
    density: 2.56e14
    temperature: 30000 / 11604.518
    points_per_cell: 512
    collisions: electrons.txt
  ions:
    charge: 1.602176634e-19
    mass: 6.67e-27
    density: 2.56e14
    temperature: 300 / 11604.518
    points_per_cell: 512
    collisions: ions.txt

dt: 1 / (400 * 13.56e6)
max_time: 1280 / 13.56e6
average_from: 1248 / 13.56e6
probe:
  eighth: 0.067 / 8
  quarter: 0.067 / 4
  three_eighths: 0.067 * 3/8
  centre: 0.067 / 2

expect:
  probes_centre_density_ions: [14.05e13, 0.05]
  probes_centre_density_electrons: [13.63e13, 0.05]
  species_ions_mean_density: [7.470e13, 0.03]
  species_electrons_mean_density: [4.739e13, 0.03]
