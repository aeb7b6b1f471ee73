# A quarter of the body of ../nafems_le11.yaml.
dm_plex_filename: ../../meshes/nafems_le11_solid.msh
E: 210e9
nu: 0.3
expansion: 2.3e-4
temperature: sqrt(x^2 + z^2) + y

bc_roller: [base, top, sides]
probe:
  A: [1, 0, 0]

expect:
  probes_A_stress_1_1: [-105e6, 0.02]
  probes_A_displacement_0: [6.4666e-4, 2e-3]
  reactions_top_1: [-177.35e6 / 4, 2e-3]
