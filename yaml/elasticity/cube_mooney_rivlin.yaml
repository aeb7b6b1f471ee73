# A unit cube, clamped at x = 0 and pulled down at x = 1. The energy is that of libCEED's solids example.
dm_plex_box_faces: [2, 2, 2]
degree: 2

model: mooney-rivlin
mu_1: 0.5
mu_2: 0.5
nu: 0.4

bc_clamp: 6
bc_traction:
  5: [0, 0, -0.5]

expect:
  strain_energy: [0.2339138880, 1e-8]
  reactions_6_0: [0, 0, 1e-8]
  reactions_6_2: [0.5, 1e-8]
