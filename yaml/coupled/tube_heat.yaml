# Heat flows through the wall of a tube. tube_stress.yaml reads the result:
#   sinter-poisson -options_file tube_heat.yaml -output heat.vtkhdf
#   sinter-elasticity -options_file tube_stress.yaml -field_T heat.vtkhdf
dm_plex_filename: ../meshes/tube_fine.msh
degree: 3
bc_dirichlet:
  bore: 100
  outside: 0

expect:
  mean: [38.80142, 1e-5]
  inflow_bore: [100 * pi / 2 / log(2), 1e-5]
