# elasticity, refused: that point cannot move.
# Says: the load on 'centre' cannot act
dm_plex_filename: ../../../yaml/meshes/two_layers.msh
degree: 1
E: 1000
nu: 0.3
bc_clamp: mirrors
bc_force: {centre: [1, 2, -3]}
