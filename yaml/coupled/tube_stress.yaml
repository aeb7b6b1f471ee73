# The stress in a quarter of a tube of radii 1 and 2, in plane strain, from the temperature that tube_heat.yaml finds.
dm_plex_filename: ../meshes/tube_fine.msh
degree: 3
E: 200000
nu: 0.3
expansion: 1.2e-5
field: T
temperature: T

bc_roller: [left, bottom]
probe:
  bore: [1, 0]
  outside: [2, 0]

# With the mean temperature Tm, either wall has u = (1 + nu) alpha Tm r and the hoop stress alpha E (Tm - T) / (1 - nu).
expect:
  probes_bore_displacement_0: [6.053021e-4, 5e-4]
  probes_outside_displacement_0: [1.210604e-3, 5e-4]
  probes_bore_stress_1_1: [-209.824, 5e-3]
  probes_outside_stress_1_1: [133.033, 5e-3]
  probes_bore_stress_2_2: [-302.947, 5e-3]
