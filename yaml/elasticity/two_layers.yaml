# A free plate of steel and aluminium curls as it is heated.
dm_plex_filename: ../meshes/two_layers.msh
material:
  steel: {E: 200000, nu: 0.3, expansion: 1.2e-5}
  aluminium: {E: 70000, nu: 0.33, expansion: 2.3e-5}
temperature: 100

bc_roller: mirrors
bc_slip:
  centre: {components: 2}
probe:
  bottom: [0, 0, 0]
  top: [0, 0, 1]
  inside: [3, 4, 0]

# Away from the edge, the strain in the plane is e + k z, where e and k leave no force and no moment.
expect:
  probes_inside_displacement_0: [3 * 9.018917e-4, 5e-3]
  probes_inside_displacement_2: [-25 / 2 * 1.543827e-3, 5e-3]
  probes_bottom_stress_0_0: [-85.1738, 5e-3]
  probes_top_stress_0_0: [15.2243, 5e-3]
