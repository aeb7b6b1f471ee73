# The ten lowest frequencies of a box with rollers on all its faces. One of them is repeated.
dm_plex_box_faces: [3, 3, 3]
dm_plex_box_upper: [1, 0.8, 0.6]
degree: 4
E: 1
nu: 0.3
density: 1
bc_roller: [1, 2, 3, 4, 5, 6]

analysis: modes
num_modes: 10

# Each is v/2 sqrt(l^2/a^2 + m^2/b^2 + n^2/c^2), with the speed v of a wave of pressure or of shear.
expect:
  frequencies_0: [0.496381, 1e-4]
  frequencies_1: [0.580119, 1e-4]
  frequencies_2: [0.602700, 1e-4]
  frequencies_3: [0.646014, 1e-4]
  frequencies_4: [0.716581, 1e-4]
  frequencies_5: [0.716581, 1e-4]
  frequencies_6: [0.725149, 1e-4]
  frequencies_7: [0.731338, 1e-4]
  frequencies_8: [0.807285, 1e-4]
  frequencies_9: [0.834934, 1e-4]
