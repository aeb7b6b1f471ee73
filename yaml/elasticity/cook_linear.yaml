# Cook's membrane in plane stress, on 16 by 16 quadratic cells.
dm_plex_filename: ../meshes/cook.msh
dm_refine: 4
degree: 2

model: linear
plane: stress
E: 1
nu: 1/3

bc_clamp: root
bc_traction:
  tip: [0, 1/16]
probe:
  tip: [48, 52]

expect:
  probes_tip_displacement_1: [23.949410, 0, 5e-7]
  reactions_root_0: [0, 0, 1e-8]
  reactions_root_1: [-1, 1e-8]
