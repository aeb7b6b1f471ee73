# A periodic layer on a rough plane. Its top is pressed down, moved sideways until the layer slides, and moved half way back.
dm_plex_dim: 2
dm_plex_box_faces: [2, 2]
dm_plex_box_bd: [periodic, none]
E: 1000
nu: 0.25
num_steps: 4

bc_clamp:
  3:
    translate: ['0.004*max(0, t - 0.25) - 0.008*max(0, t - 0.75)', '-0.004*min(t, 0.25)']
bc_contact:
  1: {normal: [0, 1], friction: 0.3}

# The pressure is (lambda + 2 mu) 0.001. The shear was 0.3 of that, and has since fallen by mu 0.001.
expect:
  contacts_1_force_1: [1.2, 1e-6]
  contacts_1_force_0: [0.04, 1e-5]
