# elasticity: a slender cantilever with P L^2 / EI = 1. The elastica's tip drops by 0.30172 L and comes in by 0.05643 L.
dm_plex_dim: 2
dm_plex_box_faces: [40, 1]
dm_plex_box_upper: [200, 1]
model: neo-hookean
E: 48e4
nu: 0
bc_clamp: 4
bc_force: {2: [0, 1]}
probe: {tip: [200, 0.5]}
expect_probes_tip_displacement_0: [-0.05643 * 200, 1e-2]
expect_probes_tip_displacement_1: [0.30172 * 200, 5e-3]
expect_max_snes_iterations: 20
