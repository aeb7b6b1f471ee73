// NAFEMS LE10: LE1's shape as a thick plate, in two halves so that its midplane has edges.
//   gmsh -3 nafems_le10.geo
Include "nafems_le1.geo";
Delete Physicals;
lower[] = Extrude {0, 0, 300} {Surface{1}; Layers{1}; Recombine;};
upper[] = Extrude {0, 0, 300} {Surface{lower[0]}; Layers{{1, 1}, {0.7, 1}}; Recombine;};
rim[] = Boundary{Surface{lower[0]};};

Physical Volume("plate") = {lower[1], upper[1]};
Physical Surface("CD") = {lower[2], upper[2]};
Physical Surface("BC") = {lower[3], upper[3]};
Physical Surface("AB") = {lower[4], upper[4]};
Physical Surface("upper") = {upper[0]};
Physical Curve("midplane") = {Abs(rim[1])};
