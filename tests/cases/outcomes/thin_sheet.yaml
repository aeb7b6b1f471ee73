# elasticity: a clamped square plate, 500 times as wide as thick. Its centre sinks by 0.00126 p a^4 / D.
dm_plex_box_faces: [8, 8, 1]
dm_plex_box_upper: [500, 500, 1]
degree: 3
E: 12 * (1 - 0.1^2) * 1e4
nu: 0.1
bc_clamp: [3, 4, 5, 6]
bc_pressure: {2: 1e-6}
probe: {centre: [250, 250, 0.5]}
expect_probes_centre_displacement_2: [-0.00126 * 1e-6 * 500^4 / 1e4, 2e-2]
expect_max_ksp_iterations: 65
