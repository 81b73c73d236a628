"""How the ready models are made: pairs, their teachers' scores, training and export."""
