# An octant of a hot ball in a bath, at a Biot number of 2.
dm_plex_filename: ../meshes/ball.msh
initial: 1
bc_robin:
  skin: {coefficient: 2}

max_time: 0.2
dt: 0.002
probe:
  centre: [0, 0, 0]
  surface: [0.6, 0.48, 0.64]

# By the series of the roots of 1 - z cot z = 2.
expect:
  probes_centre_value: [0.643336, 3e-3]
  probes_surface_value: [0.288372, 3e-3]
  mean: [0.418900, 3e-3]
