# poisson, refused: x is a radius.
# Says: plane: x is the distance from the axis
dm_plex_dim: 2
dm_plex_box_lower: [-1, 0]
plane: axisymmetric
bc_dirichlet: boundary
