"""Comparing detector cards: the same events through each, with retraining."""
