# elasticity: heat stretches by s = 1.2, and the plane's strain undoes that along z. Then x and y grow by s^1.5, and with mu = 1 the stress zz is 1/s^2 - s.
dm_plex_dim: 2
dm_plex_box_faces: [2, 2]
model: neo-hookean-isochoric
E: 3
nu: 0.5
expansion: 0.01
temperature: 20
bc_roller: [4, 1]
probe: {corner: [1, 1]}
expect_probes_corner_displacement_0: [1.2^1.5 - 1, 1e-7]
expect_probes_corner_stress_2_2: [1/1.2^2 - 1.2, 1e-7]
expect_strain_energy: [1.2^3 / 2 * (2*1.2 + 1/1.2^2 - 3), 1e-6]
