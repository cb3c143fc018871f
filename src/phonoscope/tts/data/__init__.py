"""A corpus as training needs it: selected, analysed and cut into spans."""
