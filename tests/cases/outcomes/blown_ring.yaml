# elasticity: the tube of yaml/elasticity/tube_inflated.yaml, as a body of revolution.
dm_plex_dim: 2
dm_plex_box_faces: [6, 1]
dm_plex_box_lower: [1, 0]
dm_plex_box_upper: [2, 1]
plane: axisymmetric
model: neo-hookean-isochoric
E: 3
nu: 0.5
num_steps: 3
bc_roller: [1, 3]
bc_pressure: {4: 0.5}
probe: {bore: [1, 0.5], outside: [2, 0.5]}
expect_probes_bore_displacement_0: [0.6881065, 1e-4]
expect_probes_outside_stress_2_2: [0.7786306, 2e-3]
expect_volume: [3*pi, 1e-12]
