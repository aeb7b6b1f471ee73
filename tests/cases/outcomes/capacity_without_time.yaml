# poisson, refused: nothing is stored in a steady state.
# Says: capacity: the problem is steady
capacity: 3
bc_dirichlet: boundary
