# poisson: a wire of radius 1 and length 2 with f = 4 has u = 1 - r^2 over the skin, whose u is f / (2 h).
dm_plex_dim: 2
dm_plex_box_faces: [3, 2]
dm_plex_box_upper: [1, 2]
plane: axisymmetric
source: 4
bc_robin: {2: {coefficient: 4}}
exact: 1.5 - x^2
expect_l2_error: [0, 0, 1e-9]
expect_volume: [2*pi, 1e-12]
expect_energy: [4*pi, 1e-9]
expect_inflow_2: [-8*pi, 1e-9]
expect_mean: [1, 1e-9]
