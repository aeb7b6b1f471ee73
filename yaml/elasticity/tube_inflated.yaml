# A quarter of an incompressible tube of radii 1 and 2 and mu = 1, blown up by a pressure of 0.5.
dm_plex_filename: ../meshes/tube.msh
model: neo-hookean
E: 3
nu: 0.5
num_steps: 10

bc_roller: [left, bottom]
bc_pressure:
  bore: 0.5
probe:
  bore: [1, 0]
  outside: [2, 0]

# With the stretches a and b of the walls, the pressure is mu (log(a/b) + (1/b^2 - 1/a^2) / 2), and the hoop stress at the
# outer wall is mu (b^2 - 1/b^2).
expect:
  probes_bore_displacement_0: [0.6881065, 1e-3]
  probes_outside_displacement_0: [0.4186161, 1e-3]
  probes_outside_stress_1_1: [0.7786306, 1e-2]
