# elasticity: the support takes the whole force on the point.
dm_plex_filename: ../../../yaml/meshes/two_layers.msh
degree: 1
E: 1000
nu: 0.3
bc_clamp: mirrors
bc_force: {corner: [1, 2, -3]}
expect_reactions_mirrors_0: [-1, 1e-6]
expect_reactions_mirrors_2: [3, 1e-6]
