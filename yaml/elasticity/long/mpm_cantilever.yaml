# A cantilever of material points, bent far by a force on its last column. Many cells are nearly empty on the way.
method: mpm
dm_plex_dim: 2
dm_plex_box_faces: [44, 40]
dm_plex_box_upper: [11, 10]
points_per_cell: 36
region: (x < 10) * (y > 9)
model: neo-hookean
E: 12e6
nu: 0.2

bc_clamp: 4
forcing_vec: [0, -1e5 * 24 * (x > 10 - 1/24)]
num_steps: 50
probe:
  tip: [10, 9.5]

# From converged finite elements.
expect:
  probes_tip_displacement_0: [-5.507, 0.04]
  probes_tip_displacement_1: [-8.212, 0.04]
  cutbacks: [0, 0]
