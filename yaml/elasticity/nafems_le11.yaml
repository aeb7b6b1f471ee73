# NAFEMS LE11: a body of revolution between two smooth plates, heated by T = r + z.
dm_plex_filename: ../meshes/nafems_le11.msh
plane: axisymmetric
E: 210e9
nu: 0.3
expansion: 2.3e-4
temperature: x + y

bc_roller: [base, top]
probe:
  A: [1, 0]

# The stress is NAFEMS' target. The other two are from an independent solver.
expect:
  probes_A_stress_1_1: [-105e6, 0.02]
  probes_A_displacement_0: [6.4666e-4, 2e-3]
  reactions_top_1: [-177.35e6, 2e-3]
