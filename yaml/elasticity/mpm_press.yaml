# A cube of material points, pressed to half its height between smooth walls. The mesh follows the platen.
method: mpm
dm_plex_box_faces: [4, 4, 4]
points_per_cell: 8
model: neo-hookean
E: 1000
nu: 0.3

bc_roller: [1, 3, 4, 5, 6]
bc_slip:
  2: {components: 2, translate: -0.5}
num_steps: 10
probe:
  corner: [1, 1, 1]

# The strain is uniform, so the law gives these.
expect:
  late_compilations: [0, 0]
  probes_corner_stress_2_2: [-1376.70829, 1e-8]
  probes_corner_stress_0_0: [-799.78521, 1e-8]
  probes_corner_displacement_2: [-0.5, 1e-8]
  strain_energy: [260.95652, 2e-8]
  reactions_2_2: [-1376.70829, 1e-8]
