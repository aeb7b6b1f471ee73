# poisson: u = x^2 + 3 x y + y z is in the space, and -div(k grad u) = -(2 kxx + 6 kxy + 2 kyz).
dm_plex_box_faces: [2, 2, 2]
conductivity: [4, 3, 2, 1, 0.5, 0.25]
source: -15
exact: x^2 + 3*x*y + y*z
bc_dirichlet: {boundary: x^2 + 3*x*y + y*z}
probe: {p: [0.3, 0.4, 0.5]}
expect_l2_error: [0, 0, 1e-9]
expect_probes_p_flux_0: [-(4*1.8 + 1.4 + 0.25*0.4), 1e-8]
expect_probes_p_flux_2: [-(0.25*1.8 + 0.5*1.4 + 2*0.4), 1e-8]
expect_inflow_boundary: [15, 1e-8]
expect_max: [5, 1e-12]
expect_min: [0, 0, 1e-12]
