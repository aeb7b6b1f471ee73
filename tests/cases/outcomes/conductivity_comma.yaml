# poisson, refused: this could be one and a half, or a tensor.
# Says: decimal comma
dm_plex_dim: 2
conductivity: 1,5
bc_dirichlet: boundary
