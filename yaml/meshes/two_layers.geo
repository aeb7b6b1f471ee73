// A quarter of a plate of 20 by 20, in two layers of 10 by 10 hexahedra.
//   gmsh -3 two_layers.geo
Point(1) = {0, 0, 0};
edge[] = Extrude {10, 0, 0} { Point{1}; Layers{10}; };
face[] = Extrude {0, 10, 0} { Curve{edge[1]}; Layers{10}; Recombine; };
lower[] = Extrude {0, 0, 0.5} { Surface{face[1]}; Layers{1}; Recombine; };
upper[] = Extrude {0, 0, 0.5} { Surface{lower[0]}; Layers{1}; Recombine; };

Physical Volume("steel") = {lower[1]};
Physical Volume("aluminium") = {upper[1]};
Physical Surface("mirrors") = {Surface In BoundingBox {-1, -1, -1, 0.01, 11, 2}, Surface In BoundingBox {-1, -1, -1, 11, 0.01, 2}};
Physical Point("centre") = {1};
Physical Point("corner") = {Point In BoundingBox {9, 9, 0.9, 11, 11, 1.1}};
