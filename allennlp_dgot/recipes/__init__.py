"""How the ready models are made: pairs, their teacher's scores, training and export."""
