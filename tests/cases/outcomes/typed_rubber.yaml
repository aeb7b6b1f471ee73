# elasticity: a typed energy with a high bulk modulus gets the mixed formulation too, and so the tube's answer.
dm_plex_filename: ../../../yaml/meshes/tube.msh
energy: (J^(-2/3)*I1 - 3)/2 + 1e5*(J - 1)^2
num_steps: 3
bc_roller: [left, bottom]
bc_pressure: {bore: 0.5}
probe: {bore: [1, 0], outside: [2, 0]}
expect_probes_bore_displacement_0: [0.6881065, 1e-3]
expect_probes_outside_stress_1_1: [0.7786306, 1e-2]
expect_max_snes_iterations: 20
