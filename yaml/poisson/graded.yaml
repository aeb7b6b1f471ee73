# A graded conductivity on tetrahedra, with a flux through the face x = 1. The space holds the solution exactly.
dm_plex_simplex: true
dm_plex_box_faces: [3, 3, 3]
mesh_distort: 0.3
degree: 2
pc_type: gamg

conductivity: 1 + x
exact: &u x^2 + y*z
source: -2 - 4*x
bc_neumann:
  5: 4
bc_dirichlet: {1: *u, 2: *u, 3: *u, 4: *u, 6: *u}

expect:
  energy: [3.3333333333333333, 1e-8]
  inflow_5: [4, 1e-12]
  max_l2_error: 1e-9
