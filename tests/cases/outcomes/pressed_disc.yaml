# elasticity: a solid cylinder of radius 2 under a total force has a uniform stress, on its axis too.
dm_plex_dim: 2
dm_plex_box_faces: [2, 2]
dm_plex_box_upper: [2, 1]
plane: axisymmetric
E: 100
nu: 0.25
bc_roller: 1
bc_force: {3: [0, -4*pi]}
probe: {axis: [0, 0.5], rim: [2, 1]}
expect_probes_axis_stress_1_1: [-1, 1e-7]
expect_probes_axis_stress_2_2: [0, 0, 1e-7]
expect_probes_rim_displacement_0: [2*0.25/100, 1e-7]
expect_reactions_1_1: [4*pi, 1e-8]
