# A rigid sphere of radius 1 presses on an elastic block.
dm_plex_filename: ../meshes/indented_block.msh
plane: axisymmetric
E: 1000
nu: 0.3

bc_clamp: base
bc_roller: middle
bc_contact:
  top:
    shape: sphere
    center: [0, 1]
    radius: 1
    translate: [0, -0.002579]
probe:
  pole: [0, 0]

# An independent solver needs that travel for a force of 0.2, and Hertz's theory gives that force's peak pressure.
expect:
  contacts_top_force_1: [-0.2, 0.01]
  max_contact_pressure: [36.020, 0.03]
  probes_pole_displacement_1: [-0.002579, 1e-3]
