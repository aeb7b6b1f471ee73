# A rubber cylinder between two plates that it is bonded to, pressed by a hundredth.
dm_plex_filename: ../meshes/mount.msh
E: 2.9998
nu: 0.4999

bc_clamp:
  bottom: {}
  top: {translate: [0, 0, -0.1]}
probe:
  centre: [0, 0, 5]

# From an axisymmetric solution by an independent solver.
expect:
  reactions_top_2: [-14.55, 0.05]
  probes_centre_stress_2_2: [-0.066, 0.08]
  max_ksp_iterations: 150
