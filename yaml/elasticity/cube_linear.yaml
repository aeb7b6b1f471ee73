# A unit cube, clamped at x = 0 and pulled down at x = 1, in linear elasticity.
dm_plex_box_faces: [2, 2, 2]
degree: 2

model: linear
E: 2.8
nu: 0.4

bc_clamp: 6
bc_traction:
  5: [0, 0, -0.5]

expect:
  strain_energy: [0.2905673719, 0, 5e-11]
  reactions_6_0: [0, 0, 1e-8]
  reactions_6_2: [0.5, 1e-8]
