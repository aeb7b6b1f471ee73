# NAFEMS T3: a steel slab, one side of which follows a sine in time.
dm_plex_dim: 1
dm_plex_box_faces: 20
dm_plex_box_upper: 0.1
conductivity: 35
capacity: 440.5 * 7200
bc_dirichlet:
  1: 0
  2: 100 * sin(pi * t / 40)

max_time: 32
dt: 0.25
probe:
  B: [0.08]

# By the sine series.
expect:
  probes_B_value: [36.6031, 1e-3]
  late_compilations: 0
