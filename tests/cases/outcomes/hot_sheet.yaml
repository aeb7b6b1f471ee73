# elasticity: a sheet that is held at both ends has the stress -E alpha T, and widens by (1 + nu) alpha T.
dm_plex_dim: 2
dm_plex_box_faces: [2, 2]
plane: stress
E: 100
nu: 0.5
expansion: 1e-3
temperature: 2
bc_roller: [4, 2, 1]
probe: {corner: [1, 1]}
expect_reactions_2_0: [-0.2, 1e-8]
expect_probes_corner_displacement_1: [3e-3, 1e-8]
expect_probes_corner_stress_2_2: [0, 0, 1e-12]
expect_max_von_mises: [0.2, 1e-8]
