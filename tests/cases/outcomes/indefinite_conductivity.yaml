# poisson, refused: this tensor would carry heat from cold to hot in one direction.
# Says: conductivity: the tensor is not positive definite
dm_plex_dim: 2
conductivity: [1, 1, 2]
bc_dirichlet: boundary
