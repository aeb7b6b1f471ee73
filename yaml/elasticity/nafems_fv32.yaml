# NAFEMS FV32: the modes of a tapered membrane, in SI units.
dm_plex_filename: ../meshes/nafems_fv32.msh
plane: stress
E: 200e9
nu: 0.3
density: 8000
bc_clamp: root

analysis: modes
num_modes: 6

expect:
  frequencies_0: [44.623, 1e-3]
  frequencies_1: [130.03, 1e-3]
  frequencies_2: [162.70, 1e-3]
  frequencies_3: [246.05, 1e-3]
  frequencies_4: [379.90, 1e-3]
  frequencies_5: [391.44, 1e-3]
