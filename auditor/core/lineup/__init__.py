"""Who checks whom: the components at a point, and the models that each is declared and seen on."""
