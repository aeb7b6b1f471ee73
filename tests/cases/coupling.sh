# The tests of -field, of runs with steps, and of the mixed formulation's solver. See run, which defines the variables.
# shellcheck shell=bash disable=SC2154

list_coupling() {
  printf '%s\n' {hot_tube,field_formats,heat_restart}/{1,3} field_data field_faults heat_order heat_stopped solid_restart mixed_iterations/2
  printf '%s\n' long/mixed_iterations/3 long/reese_at_200
}

test_hot_tube() {
  app poisson "$1" -options_file "$data/yaml/coupled/tube_heat.yaml" -output heat.vtkhdf -expect_fallbacks 0
  app elasticity "$1" -options_file "$data/yaml/coupled/tube_stress.yaml" -field_T heat.vtkhdf -expect_fallbacks 0
}

# is_field RANKS FILE FORMULA OPTION...: the file's field is that formula. A huge reaction makes u the source.
is_field() {
  app poisson "$1" -field f -field_f "$2" -source "1e15*f" -reaction 1e15 -exact "$3" -pc_type lu -expect_l2_error 0,0,1e-9 "${@:4}"
}

# A cubic comes back whole from each format, on its own mesh, on a finer one, and on one of other shapes.
test_field_formats() {
  backend=/cpu/self/ref
  local cubic="x^3 - 3*x*y^2 + z" box=(-dm_plex_box_faces "2,2,1" -degree 3)
  app poisson "$1" "${box[@]}" -bc_dirichlet boundary -bc_dirichlet_boundary "$cubic" -pc_type lu -output u.vtu
  is_field 1 u.vtu "$cubic" "${box[@]}"
  is_field "$1" u.vtu:flux_1 "6*x*y" "${box[@]}" -dm_plex_box_faces 1,1,3 -dm_plex_simplex
  app poisson 1 "${box[@]}" -dm_plex_simplex -bc_dirichlet boundary -bc_dirichlet_boundary "$cubic" -pc_type lu -output u.vtkhdf
  is_field "$1" u.vtkhdf:U "$cubic" "${box[@]}" -dm_plex_simplex
  is_field "$1" u.vtkhdf "$cubic" "${box[@]}"
}

# Two squares, with numbers on their nodes at two times, and on the cells.
write_data_mesh() {
  cat >data.msh <<'END'
$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
6
10 0 0 0
20 1 0 0
30 2 0 0
40 0 1 0
50 1 1 0
60 2 1 0
$EndNodes
$Elements
4
1 1 2 1 1 10 40
2 1 2 2 2 30 60
7 3 2 3 3 10 20 50 40
5 3 2 3 3 30 60 50 20
$EndElements
$ElementData
1
"heat conductivity"
1
0.0
3
0
1
2
5 3E0
7 1
$EndElementData
END
  for time in 0 1; do
    printf '$NodeData\n1\n"T"\n1\n%s\n3\n%s\n1\n6\n' $time $time
    printf '%s\n' "60 $((4 * time))" "10 0" "20 $time" "30 $((2 * time))" "40 $((2 * time))" "50 $((3 * time))" '$EndNodeData'
  done >>data.msh
}

# Conductivities of 1 and 3 in series pass 3/4 of the difference.
test_field_data() {
  write_data_mesh
  sed 's/$/\r/' data.msh >dos.msh
  for file in data.msh dos.msh; do
    app poisson 1 -dm_plex_filename $file -dm_refine 1 -field k -field_k "$file:heat conductivity" -conductivity k \
      -bc_dirichlet 1,2 -bc_dirichlet_2 1 -expect_inflow_2 0.75,1e-9 -expect_fallbacks 0
  done
  app poisson 2 -dm_plex_filename data.msh -field T -field_T data.msh -bc_dirichlet boundary -bc_dirichlet_boundary T \
    -exact "x + 2*y" -expect_l2_error 0,0,1e-9
}

test_field_faults() {
  backend=/cpu/self/ref
  write_data_mesh
  local held=(-dm_plex_filename data.msh -bc_dirichlet boundary)
  fails_once poisson 2 "field_f: data.msh: name one of its arrays.*heat conductivity, T" "${held[@]}" -field f -field_f data.msh -source f
  fails_once poisson 1 "it has no array 'S'" "${held[@]}" -field f -field_f data.msh:S -source f
  fails_once poisson 1 "no formula uses this field" "${held[@]}" -field f -field_f data.msh:T
  fails_once poisson 1 "'x' has another meaning" "${held[@]}" -field x -field_x data.msh:T
  fails_once poisson 2 "it has no value at" -dm_plex_dim 2 -dm_plex_box_upper 5,1 -field f -field_f data.msh:T -source f -reaction 1
  app poisson 1 "${held[@]}" -output u.vtu
  fails_once poisson 1 "this would replace" "${held[@]}" -field f -field_f u.vtu -source f -output u.vtu
  head -c 900 u.vtu >cut.vtu
  fails_once poisson 1 "cannot read cut.vtu" "${held[@]}" -field f -field_f cut.vtu -source f
}

# Halving the step must cut the error by 3.5, which a mishandled boundary value would not allow.
test_heat_order() {
  for dt in 2 1; do
    app poisson 1 -options_file "$data/yaml/poisson/nafems_t3.yaml" -dm_plex_box_faces 200 -dt $dt -expect_probes_B_value 36.6,0.01 -report report.json
    reported value
  done | grep -E '^[0-9.]+$' | awk '{ error[NR] = $1 - 36.603116 } END { exit !(NR == 2 && error[1] / error[2] > 3.5) }'
}

# same_columns A B NAME...: two histories have the same rows in those columns.
same_columns() {
  [ "$(wc -l <"$1")" = "$(wc -l <"$2")" ]
  paste -d , "$1" "$2" | awk -F , -v names="${*:3}" '
    NR == 1 { for (i = 1; i <= NF / 2; i++) column[$i] = i; count = split(names, wanted, " "); next }
    { for (k = 1; k <= count; k++) { i = column[wanted[k]]; if (!i || ($i - $(i + NF / 2))^2 > 1e-14 * $i^2) bad = 1 } }
    END { exit bad || NR < 3 }'
}

heat=(-dm_plex_dim 2 -dm_plex_box_faces "4,3" -dm_refine 1 -bc_dirichlet 1 -bc_dirichlet_1 "x*sin(5*t)" -initial y -dt 0.05 -probe p -probe_p "0.3,0.4")

test_heat_restart() {
  app poisson 1 "${heat[@]}" -max_time 0.6 -history_csv whole.csv
  [ "$(rows_of whole.csv)" = 12 ]
  app poisson "$1" "${heat[@]}" -max_time 0.25 "${records[@]}" -output u.vtu -output_interval 2
  fails_once poisson 1 "another case: -conductivity was not given and is 2" "${heat[@]}" -max_time 0.6 "${records[@]}" -conductivity 2
  fails_once poisson 1 "another case: -degree" "${heat[@]}" -max_time 0.6 -restart state.h5 -degree 3
  fails_once poisson 1 "another mesh" "${heat[@]}" -max_time 0.6 -restart state.h5 -mesh_distort 0.1
  app poisson 2 "${heat[@]}" -max_time 0.6 "${records[@]}" -output u.vtu -output_interval 2 -expect_steps 12
  same_columns whole.csv history.csv time energy inflow_1 probes_p_value max
  [ "$(grep -o '"time"' u.vtu.series | wc -l)" = 8 ]
}

test_heat_stopped() {
  "$bin/sinter-poisson" -ceed "$backend" "${heat[@]}" -max_time 1e4 "${records[@]}" -report report.json >out </dev/null &
  local job=$! status=0
  while [ "$(rows_of history.csv)" -lt 3 ] && kill -0 $job; do sleep 0.02; done
  kill -TERM $job
  wait $job || status=$?
  [ $status = 143 ] && [ "$(reported steps)" = "$(rows_of history.csv)" ]
  app poisson 1 "${heat[@]}" -max_time "0.05*($(reported steps) + 1)" "${records[@]}" | grep "Going on from step $(reported steps) "
}

# A folder in the way of a file cuts the run short.
test_solid_restart() {
  local tube=(-options_file "$data/yaml/elasticity/tube_inflated.yaml")
  app elasticity 1 "${tube[@]}" -history_csv whole.csv
  [ "$(rows_of whole.csv)" = 10 ]
  mkdir u_0004.vtu
  if app elasticity 1 "${tube[@]}" "${records[@]}" -output u.vtu; then return 1; fi
  rmdir u_0004.vtu
  app elasticity 3 "${tube[@]}" "${records[@]}" -output u.vtu | grep "Going on from step 4 of 10"
  same_columns whole.csv history.csv time strain_energy probes_bore_displacement_0 reactions_left_0
  [ "$(grep -o '"time"' u.vtu.series | wc -l)" = 10 ]
  fails_once elasticity 1 "-num_steps was 10 and is 20" "${tube[@]}" -restart state.h5 -num_steps 20
}

# The iterations must not grow from nu = 0.49 to 0.5, nor by more than a quarter over two refinements.
test_mixed_iterations() {
  local case=(-E 3 -bc_clamp 1 -report report.json -dm_plex_dim 2 -dm_plex_box_faces "4,4" -forcing_vec "1,-1")
  [ "$1" = 2 ] || case+=(-dm_plex_dim 3 -dm_plex_box_faces "4,4,4" -forcing_vec "1,0,-1")
  for options in "-nu 0.49" "-nu 0.5" "-nu 0.5 -dm_refine 2"; do
    # shellcheck disable=SC2086
    app elasticity 1 "${case[@]}" $options >out
    reported ksp_iterations
  done | tee counts
  awk '{ n[NR] = $1 } END { exit !(NR == 3 && n[2] <= n[1] && n[3] <= 1.25 * n[2]) }' counts
}

test_reese_at_200() {
  solid 1 long/reese_block -num_steps 5 -bc_traction_4 "0,(-200*(x < 0.5)*(z < 0.5)),0" -expect_probes_middle_displacement_1 -0.5117,0.01
}
