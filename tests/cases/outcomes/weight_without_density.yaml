# elasticity, refused: gravity would pull on nothing.
# Says: gravity: it needs -density
E: 1
nu: 0.3
gravity: [0, 0, -10]
bc_clamp: 1
