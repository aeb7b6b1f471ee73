# poisson: u = (1 + x) (1 + t) solves du/dt = div(u grad u) + f. The flow through the held face x = 1 is u du/dx.
dm_plex_dim: 2
dm_plex_box_faces: [3, 1]
conductivity: u
source: 1 + x - (1 + t)^2
initial: 1 + x
exact: (1 + x) * (1 + t)
bc_dirichlet: {4: 1 + t, 2: 2 + 2*t}
max_time: 1
dt: 0.25
expect_l2_error: [0, 0, 1e-8]
expect_inflow_2: [8, 1e-7]
expect_inflow_4: [-4, 1e-7]
