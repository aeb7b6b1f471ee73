# elasticity: a body on three rollers at one temperature grows by alpha T, and has no stress beside E alpha T = 240.
dm_plex_box_faces: [2, 2, 2]
mesh_distort: 0.3
E: 200000
nu: 0.3
expansion: 1.2e-5
temperature: 100
bc_roller: [6, 3, 1]
probe: {corner: [1, 1, 1]}
expect_probes_corner_displacement_1: [1.2e-3, 1e-10]
expect_max_von_mises: [0, 0, 240e-10]
expect_probes_corner_stress_0_0: [0, 0, 240e-10]
