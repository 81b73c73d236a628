"""How the list model is fitted: `python -m allennlp_dgot.recipes.list_model DATA`."""
