# poisson: with k = u, the square of u is linear in x, and the flow is (600^2 - 300^2) / 2.
dm_plex_dim: 2
dm_plex_box_faces: [16, 1]
conductivity: u
bc_dirichlet: {4: 300, 2: 600}
probe: {middle: [0.5, 0.5]}
expect_probes_middle_value: [sqrt((300^2 + 600^2) / 2), 1e-6]
expect_inflow_2: [135000, 1e-6]
expect_max_snes_iterations: 7
