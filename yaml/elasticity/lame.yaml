# A quarter of a thick pipe of radii a = 1 and b = 2 under the inner pressure p = 3, in plane strain.
dm_plex_filename: ../meshes/pipe.msh
dm_refine: 4
degree: 2

E: 1000
nu: 0.3

bc_slip:
  left: {components: 0}
  bottom: {components: 1}
bc_pressure:
  bore: 3
probe:
  bore: [1, 0]
  outside: [2 * cos(1), 2 * sin(1)]

# With A = p a^2 / (b^2 - a^2) = 1, u_r = A (1 + nu) ((1 - 2 nu) r + b^2 / r) / E, and the hoop stress is
# A (1 + b^2 / r^2).
expect:
  probes_bore_displacement_0: [1.3 * (0.4 + 4) / 1000, 1e-5]
  probes_outside_displacement_1: [1.3 * (0.8 + 2) / 1000 * sin(1), 1e-5]
  probes_bore_stress_1_1: [5, 2e-3]
  probes_outside_stress_2_2: [0.3 * 2, 2e-3]
  reactions_left_0: [-3, 1e-8]
  reactions_bottom_1: [-3, 1e-8]
