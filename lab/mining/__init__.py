"""Finds patterns of high utility or support, and hides them.

rows = [{1: 10, 2: 6}, {1: 5, 3: 8}]  # item to utility
before = itemsets.mine_itemsets(Database.from_rows(rows), 15)
lowered = hiding.itemsets.hide_itemsets(rows, [(1, 2)], 15, "msicf")
after = itemsets.mine_itemsets(Database.from_rows(lowered.rows), 15)
effects = hiding.metrics.side_effects(before, after, [(1, 2)])
"""
