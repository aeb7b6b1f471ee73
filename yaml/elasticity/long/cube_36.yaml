# The neo-Hookean cube with 1.15 million unknowns. The energy is that of libCEED's solids example.
dm_plex_box_faces: [36, 36, 36]
degree: 2

model: neo-hookean
E: 2.8
nu: 0.4

bc_clamp: 6
bc_traction:
  5: [0, 0, -0.1]

expect:
  strain_energy: [0.01208901853, 1e-8]
  reactions_6_2: [0.1, 1e-8]
