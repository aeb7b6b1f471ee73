# Cook's membrane, nearly incompressible and in plane strain, on 16 by 16 cells. The mixed formulation is the default.
dm_plex_filename: ../meshes/cook.msh
dm_refine: 4

E: 250
nu: 0.4999

bc_clamp: root
bc_force:
  tip: [0, 100]
probe:
  corner: [48, 60]
  middle: [48, 52]

# The limits of an independent solver.
expect:
  probes_corner_displacement_1: [7.771, 0.01]
  probes_middle_displacement_1: [7.405, 0.01]
  reactions_root_1: [-100, 1e-7]
