# One cell of steel, stretched to a strain of 0.01, pressed to -0.01 and stretched again. It hardens as it flows.
dm_plex_box_faces: [1, 1, 1]
degree: 1
model: j2
E: 200000
nu: 0.3
yield_stress: 250
hardening: 1000
saturation_stress: 100
saturation_rate: 50
num_steps: 5

bc_roller: [6, 3, 1]
bc_slip:
  5:
    components: 0
    translate: 0.05*t - 0.1*max(0, t - 0.2) + 0.1*max(0, t - 0.6)
probe:
  corner: [1, 1, 1]

# Each leg is one equation for the plastic strain: the stress is the yield stress, and E times the elastic strain.
expect:
  reactions_5_0: [379.268428, 1e-7]
  probes_corner_stress_0_0: [379.268428, 1e-7]
  probes_corner_displacement_1: [-0.004620732, 2e-7]
  max_plastic_strain: [0.04169947, 2e-7]
