# Simo's bar of steel, pulled by 5 mm at each end. The force peaks near 2.8 mm, and then the bar necks.
dm_plex_filename: ../../meshes/necking_bar.msh
plane: axisymmetric
model: j2-finite
E: 9*164206*80193.8 / (3*164206 + 80193.8)
nu: (3*164206 - 2*80193.8) / (6*164206 + 2*80193.8)
yield_stress: 450
hardening: 129.24
saturation_stress: 265
saturation_rate: 16.93
num_steps: 100

bc_roller: [axis, middle]
bc_slip:
  end: {components: 1, translate: 5}
probe:
  neck: [0.982*6.413, 0]

# From an independent solver. The neck's radius is 4.479.
expect:
  reactions_end_1: [59300, 0.02]
  probes_neck_displacement_0: [4.479 - 0.982*6.413, 0, 0.09]
