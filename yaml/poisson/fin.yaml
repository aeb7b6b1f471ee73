# A cooling fin: -u'' + 4 u = 0 with u = 1 at the root, and u' + 2 u = 0 at the tip. Then u = exp(-2 x).
dm_plex_dim: 1
dm_plex_box_faces: 5
degree: 8
pc_type: lu

reaction: 4
exact: exp(-2*x)
bc_dirichlet:
  1: 1
bc_robin:
  2: {coefficient: 2}

expect:
  energy: [0.98168436111126578, 1e-9] # 1 - exp(-4)
  inflow_2: [-0.2706705664732254, 1e-8] # -2 exp(-2)
  max_l2_error: 1e-9
