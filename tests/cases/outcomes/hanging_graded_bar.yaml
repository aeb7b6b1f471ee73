# elasticity: with nu = 0, the stress under the weight is 20 y, and E = 100 y + 100 makes the bar 0.2 (1 - log 2) longer.
dm_plex_dim: 2
dm_plex_box_faces: [1, 12]
E: 100*y + 100
nu: 0
density: 2
gravity: [0, -10]
bc_clamp: 3
probe: {end: [0.5, 0]}
expect_probes_end_displacement_1: [-0.2*(1 - log(2)), 1e-6]
expect_reactions_3_1: [20, 1e-9]
expect_max_von_mises: [20, 1e-3]
