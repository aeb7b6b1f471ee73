# A soft column of material points, which its own weight presses to a third of its height in a mesh that stays.
method: mpm
dm_plex_dim: 2
dm_plex_box_faces: [1, 16]
dm_plex_box_upper: [3.125, 50]
points_per_cell: 256
model: neo-hookean
E: 1e4
nu: 0
density: 80
gravity: [0, -10]

bc_roller: [1, 2, 4]
num_steps: 40
probe:
  top: [1.5625, 50]
  middle: [1.5625, 25]

# A point that starts at the height Y has the stress -800 (50 - Y).
expect:
  mean_displacement_1: [-19.69500, 0.01]
  probes_top_displacement_1: [-33.83041, 0.01]
  probes_middle_stress_1_1: [-20000, 0.08]
  reactions_1_1: [800 * 50 * 3.125, 1e-3]
