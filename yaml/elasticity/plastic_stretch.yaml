# One cell of Simo's steel, stretched to twice its length.
dm_plex_box_faces: [1, 1, 1]
degree: 1
model: j2-finite
# The bulk modulus is 164206, and the shear modulus 80193.8.
E: 9*164206*80193.8 / (3*164206 + 80193.8)
nu: (3*164206 - 2*80193.8) / (6*164206 + 2*80193.8)
yield_stress: 450
hardening: 129.24
saturation_stress: 265
saturation_rate: 16.93
num_steps: 10

bc_roller: [6, 3, 1]
bc_slip:
  5: {components: 0, translate: 1}
probe:
  corner: [1, 1, 1]

# The plastic strain and the yield stress over E add up to log(2).
expect:
  max_plastic_strain: [0.68926087, 1e-7]
  reactions_5_0: [402.038904, 1e-7]
  probes_corner_stress_0_0: [802.766419, 1e-7]
  probes_corner_displacement_1: [0.70768411 - 1, 1e-7]
