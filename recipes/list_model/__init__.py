"""How the list model is fitted: `python -m recipes.list_model DATA`."""
