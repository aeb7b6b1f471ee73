# A manufactured solution on distorted hexahedra. Its energy is 3 pi^2 / 8.
dm_plex_box_faces: [4, 4, 4]
mesh_distort: 0.3
degree: 4

exact: sin(pi*x) * sin(pi*y) * sin(pi*z)
source: 3 * pi^2 * sin(pi*x) * sin(pi*y) * sin(pi*z)
bc_dirichlet: boundary

expect:
  dofs: [3375, 0]
  volume: [1, 1e-12]
  energy: [3.7011016504085092, 1e-6]
  max_l2_error: 2e-5
