# poisson: a disc that hardly conducts, in a body that has the default conductivity. The field in the disc is uniform.
dm_plex_filename: soft_inclusion.msh
dm_refine: 2
material: {disc: {conductivity: 1e-9}}
bc_dirichlet: {boundary: x + 0.04 * x / (x^2 + y^2)}
probe: {inside: [0.1, 0.05]}
expect_probes_inside_value: [0.2, 1e-3]
expect_max_ksp_iterations: 14
