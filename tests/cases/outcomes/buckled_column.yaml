# elasticity: a column under 1.5184 times Euler's load, with a small side load. The elastica's tip turns by 100 degrees,
# and is then at 0.349 L along the axis and 0.792 L across it. The straight column is in balance too, but is not stable.
dm_plex_dim: 2
dm_plex_box_faces: [40, 1]
dm_plex_box_upper: [100, 1]
model: neo-hookean
E: 12e4
nu: 0
bc_clamp: 4
bc_force: {2: [-1.5184 * pi^2 / 4, 0.005]}
probe: {tip: [100, 0.5]}
expect_probes_tip_displacement_0: [-65.1, 2e-2]
expect_probes_tip_displacement_1: [79.2, 1e-2]
