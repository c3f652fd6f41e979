"""How a network is drawn: positions, colours and bends, and the layout that finds them."""
