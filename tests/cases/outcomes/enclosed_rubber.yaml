# elasticity, refused: any pressure fits.
# Says: nu: the supports enclose a body that cannot be compressed
dm_plex_dim: 2
E: 3
nu: 0.5
forcing_vec: [0, 1]
bc_clamp: boundary
