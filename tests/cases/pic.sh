# The tests of sinter-pic besides its cases. See run, which defines the variables.
# shellcheck shell=bash disable=SC2154

list_pic() {
  local name
  for name in "$data"/yaml/pic/long/*.yaml; do echo "long/case/${name#"$data"/yaml/}/1"; done
  printf '%s\n' long/case/pic/long/{floating_wall,swarm}.yaml/3 long/case/pic/child_langmuir.yaml/3 long/pic_diodes/1
  printf '%s\n' pic_output pic_series pic_bad_input pic_stability pic_sources pic_fields
  printf '%s\n' long/pic_walls/{hex_sphere_cut/0.3,hex27_cylinder/2,tet10_cylinder/2,hex_periodic_grating/1}/2 \
    long/pic_walls/{quad_ring/0.2,quad9_nafems_le1/1000,tri_periodic_square/5,hex_truncated_cube/0.3}/2
}

plasma=(-dm_plex_dim 2 -dm_plex_box_faces "4,4" -dm_plex_box_bd "periodic,none" -mesh_distort 0.3 -pc_type jacobi
  -species e -species_e_density "1+0.3*cos(2*pi*x)" -species_e_thermal_speed 0.3 -species_e_points_per_cell 20
  -bc_absorb 1 -magnetic_field "0,0,1" -dt 0.05)

# pic_same_history A B ROWS
pic_same_history() {
  paste -d, "$1" "$2" | awk -F, -v rows="$3" '
    NR > 1 && NR <= rows + 1 { n++; for (i = 1; i <= 4; i++) if (($i - $(i + 4))^2 > (1e-7 * $i)^2) bad = $0 }
    END { if (bad != "" || n != rows) { print "the histories differ: " n " rows, " bad; exit 1 } }'
}

pic_refuses() { fails_once pic 1 "$@"; }

# test_pic_walls MESH SPEED RANKS: a neutral gas stays between reflecting walls, with its energy.
test_pic_walls() {
  need_meshes
  local gas=(-dm_plex_filename "$meshes/$1.msh" -degree 1 -pc_type jacobi -species gas -species_gas_charge 0
    -species_gas_thermal_speed "$2" -species_gas_points_per_cell 40)
  app pic "$3" "${gas[@]}" -max_time 10 -history_csv gas.csv
  awk -F, 'NR == 2 { energy = $3; count = $4 }
    NR > 2 && ($4 != count || ($3 / energy - 1)^2 > 1e-22) { print; exit 1 }' gas.csv
}

test_pic_output() {
  app pic 2 "${plasma[@]}" -max_time 0.2 -output run.vtu -output_interval 3 -expect_late_compilations 0,0
  [ "$(grep -c '"time"' run.vtu.series)" = 3 ]
  grep -q '"run_e_000003.vtu", "time": 0.15}' run_e.vtu.series
  grep -aq 'NumberOfPoints="320"' run_e_000000.vtu
  grep -aq 'Name="e_density"' run_000004.vtu
  grep -aq 'Name="e_velocity_z"' run_000004.vtu
  # A list that cannot be written leaves the older series whole.
  cp run.vtu.series kept
  ln -s /dev/full run.vtu.series.partial
  pic_refuses "cannot write run.vtu.series" "${plasma[@]}" -max_time 0 -output run.vtu
  cmp run.vtu.series kept
  ls run_00000{0,3,4}.vtu
  rm kept out err

  # A new series takes the older one away, with the particles that it no longer writes, and nothing else.
  touch run.vtu run_000007.vtu run_e_notes.vtu
  app pic 1 "${plasma[@]}" -max_time 0.1 -output run.vtu -output_particles false
  has_files run.vtu run.vtu.series run_00000{0,2,7}.vtu run_e_notes.vtu
}

test_pic_series() {
  need_readers
  local name
  for name in run.vtu run.vtkhdf; do
    app pic 2 -dm_plex_dim 2 -dm_plex_box_faces 4,4 -dm_plex_box_bd periodic,none -pc_type jacobi -species e \
      -bc_dirichlet 1,3 -bc_dirichlet_3 1 -species_e_charge 0 -species_e_density 2 -species_e_drift 0.7,0,0.5 \
      -max_time 0.4 -output "$name" -output_interval 2
    reader plasma_output.py "$name"
  done
}

test_pic_stability() {
  local line=(-dm_plex_dim 1 -dm_plex_box_faces 16 -dm_plex_box_upper 6 -dm_plex_box_bd periodic -pc_type jacobi)
  local two=("${line[@]}" -species "a,b" -species_b_mass 4 -species_b_charge 2 -dt 1.5 -max_time 0)
  # Each species alone has the frequency 1, and together they have the root of 2.
  pic_refuses "-dt: the step 1.5 is unstable: the plasma frequency reaches 1.41421," "${two[@]}"
  app pic 1 "${two[@]}" -species_a_density "x<3" -species_b_density "x>3" 2>errors
  grep "the highest plasma frequency is 1.5, so" errors
  app pic 1 "${two[@]}" -species_b_points_per_cell 0
  pic_refuses "the step 0.1 is unstable: the plasma frequency reaches 30," "${line[@]}" \
    -species_electrons_density "1 + 899*(x<0.1)"

  # Below the limit, a cold plasma swings on. A warm one blows up, and going on from its checkpoint does not hide that.
  local near=("${line[@]}" -species_electrons_density "1+0.001*cos(pi*x/3)" -dt 1.7)
  app pic 1 "${near[@]}" -max_time 40
  for _ in first again; do
    pic_refuses "the step 1.7 is unstable at t = .*times the energy" "${near[@]}" -max_time 2000 \
      -species_electrons_thermal_speed 0.02 -checkpoint warm.h5
  done
  # A plasma at rest has no energy but that of rounding.
  app pic 1 "${line[@]}" -species a,b -species_b_charge 1 -species_a_density 0.3 -species_b_density 0.1+0.2 -max_time 5

  # Lighter particles make a restart unstable, whether or not the checkpoint knows their old mass.
  app pic 1 "${plasma[@]}" -max_time 0.1 -checkpoint state.h5
  pic_refuses "the step 0.05 is unstable" "${plasma[@]}" -restart state.h5 -restart_changes -species_e_mass 5e-4
  pic_refuses "the step 0.05 is unstable" "${plasma[@]}" -restart "$here/format_1.h5" -species_e_mass 5e-4
  pic_refuses "the step 0.05 is unstable at t = 0.25" "${plasma[@]}" -restart "$here/format_1.h5" -species_e_mass 1e-4 \
    -species_e_density 0

  # Electrons at rest in ions that are four times as dense have x = x0 (1 + 3 cos(W t)) / 4 about the middle, where
  # the leapfrog's W is 2 asin(sqrt(ions) / 2). So with this density they all meet at t = 10.
  local ions="(2*sin(acos(-1/3)/20))^2"
  pic_refuses "the step 1 is unstable at t = 10:" -dm_plex_dim 1 -dm_plex_box_faces 2047 -bc_dirichlet boundary -pc_type lu \
    -species e,i -species_i_charge 1 -species_i_mass 1e12 -species_i_density "$ions" -species_e_density "$ions/4" \
    -species_e_points_per_cell 8 -species_i_points_per_cell 8 -dt 1 -max_time 20 -report dense.json
  grep '"converged": false' dense.json
}

test_pic_bad_input() {
  pic_refuses "-species_e_points_per_cell: 32000000000 particles are too many" "${plasma[@]}" \
    -species_e_points_per_cell 2000000000
  pic_refuses "-dt: it must be positive" -dt 0
  pic_refuses "-species_a_mass" -species a -species_a_mass 0
  pic_refuses "is negative" "${plasma[@]}" -species_e_density "x-0.5"
  pic_refuses "roof" "${plasma[@]}" -bc_reflect roof
  pic_refuses "-bc_dirichlet: the mesh has no group 'roof'" "${plasma[@]}" -bc_dirichlet roof
  pic_refuses "-fit: the run ends at t = 0.2, and has too few steps" "${plasma[@]}" -max_time 0.2 -fit peaks
  app pic 1 "${plasma[@]}" -dt 1 -max_time 0 -species_e_thermal_speed 0.01 2>errors
  grep "plasma frequency" errors
  grep "Debye length" errors
}

test_pic_diodes() {
  local diode=(-options_file "$data/yaml/pic/child_langmuir.yaml") flux=738.060/1.602176634e-19
  app pic "$1" "${diode[@]}" -bc_inject_1_flux "$flux/2" -species_electrons_weight "$flux*1e-13" \
    -expect_probes_middle_potential 454.921,0.003 -expect_currents_2_electrons -369.03,0.003
  # An overdriven one turns the rest back.
  app pic "$1" "${diode[@]}" -bc_inject_1_flux "3*$flux" -expect_probes_middle_potential 400,0.1 \
    -expect_currents_2_electrons '(-1.175*738.06),0.149' -expect_currents_1_electrons '(-1.825*738.06),0.1'
  # From rest, the drift is v = 1 - exp(-t/2), and the mean energy obeys E' = v/2 - (E - 3/2)/2.
  app pic "$1" -options_file "$data/yaml/pic/long/swarm.yaml" -max_time 2 -average_from 1.995 \
    -expect_species_ions_mean_velocity_0 0.632121,0.02 -expect_species_ions_mean_energy '2.5 - 3.5*exp(-1),0.02'
}

# Chance does not depend on the ranks, and a checkpoint keeps the averages and the floating charge.
test_pic_sources() {
  printf '%s\n' ELASTIC X 1 ----- '0 1' ----- IONIZATION X 0.5 ----- '0.5 0' '2 1' ----- >gas.txt
  local sheath=(-dm_plex_dim 2 -dm_plex_box_faces "4,4" -mesh_distort 0.3 -bc_dirichlet 4 -bc_absorb 4 -bc_floating 2 -bc_inject 4
    -bc_inject_4_species e -bc_inject_4_flux '1 + t' -species "e,i" -species_e_temperature 1 -species_e_weight 0.002
    -species_e_collisions gas.txt -species_i_charge 1 -species_i_mass 50 -gas_density 1 -gas_mass 49 -gas_temperature 0.1
    -average_from 0.3 -probe p -probe_p "1,0.5")
  app pic 1 "${sheath[@]}" -history_csv whole.csv -report report.json
  local same=(-expect_probes_p_potential "$(reported potential),1e-7" -expect_currents_2_e "$(grep -A1 '"2"' report.json | tr -dc '0-9e.\n-' | sed -n '2s/^e//p'),1e-7")
  app pic 2 "${sheath[@]}" -max_time 0.6 -checkpoint state.h5
  app pic 1 "${sheath[@]}" -checkpoint state.h5 -history_csv parts.csv "${same[@]}" | grep "Going on from step 6"
  pic_same_history whole.csv parts.csv 11
  app pic 1 "${sheath[@]}" -seed 1 -history_csv other.csv
  if pic_same_history whole.csv other.csv 11; then return 1; fi
  pic_refuses "lacks these averages" "${sheath[@]}" -restart state.h5 -average_from 0.1
  pic_refuses "touches another electrode" "${sheath[@]}" -bc_floating 1
  pic_refuses "must name a species of the opposite charge" "${sheath[@]}" -species_i_charge 2
  pic_refuses "cannot leave the wall" "${sheath[@]}" -species_e_temperature 0
  pic_refuses "seems to be in SI units" -species_electrons_charge -1.6e-19 -species_electrons_mass 9.1e-31
  pic_refuses "seems to be in SI units" -species_electrons_density 1e14 -dt 1e-11 -max_time 1e-10
}

test_pic_fields() {
  local line=(-dm_plex_dim 1 -dm_plex_box_faces 8 -degree 2 -probe p -probe_p 1)
  # A beam charges a floating wall, whose potential is then its charge over the capacitance of the gap.
  app pic 1 "${line[@]}" -bc_dirichlet 1 -bc_floating 2 -bc_inject 1 -bc_inject_1_flux 't < 0.5' -bc_inject_1_drift 10 \
    -species_electrons_weight 0.01 -expect_probes_p_potential -0.5,1e-9 -expect_field_energy 0.125,1e-9 -expect_currents_2_electrons -0.5,1e-9
  app pic 1 "${line[@]}" -units si -dt 1e-9 -max_time 0 -bc_dirichlet 1 -background_charge 1e-9 -expect_probes_p_potential 0.5e-9/8.8541878128e-12,1e-9
  app pic 1 "${line[@]}" -units si -dt 1e-12 -max_time 0 -space_charge false -species_electrons_density 1e10 -species_electrons_temperature 2 \
    -species_electrons_weight 1e6 -expect_particles 10000,0 -expect_species_electrons_mean_energy 3,0.01
  # At rest in x, a particle turns by the angle that its own place gives it.
  app pic 1 "${line[@]}" -space_charge false -species_electrons_charge 1 -species_electrons_drift '0,x' -magnetic_field 'pi*x*t' \
    -dt 0.01 -max_time 'sqrt(2)' -expect_species_electrons_mean_velocity_1 '(-2/pi^2),0.03' -expect_species_electrons_mean_velocity_2 '(-1/pi),0.02'
}
